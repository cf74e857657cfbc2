"""Whether this process serves a class, under which limits, and for whom it acts at the moment."""

import hashlib
import hmac
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

import psutil
from filelock import FileLock
from pydantic import Field

from .errors import LabError, cannot_write
from .paths import home, replacing
from .value import Value

# This environment variable holds the limits as JSON. A server is shared exactly when it is set.
SHARED_VARIABLE = "SDA_LAB_SHARED"
PASSCODE_VARIABLE = "SDA_LAB_PASSCODE"
# This variable holds the names, apart from this computer's own, by which visitors may reach the server.
NAMES_VARIABLE = "SDA_LAB_NAMES"
# This variable holds the address under which a proxy offers the server, with no slash at its end.
PUBLIC_URL_VARIABLE = "SDA_LAB_PUBLIC_URL"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::")
HOST_KEY_PARAMETER = "host_key"
# The host sits at the computer itself, sees everything and has no limits. Each visitor has a random key.
HOST = ""
# Without vowels a passcode spells no word, and without an l it has no letter that looks like a digit.
PASSCODE_LETTERS, PASSCODE_LENGTH = "bcdfghjkmnpqrstvwxz", 8


class Limits(Value):
    """The limits that apply to each visitor. Every field is also a flag of `sda-lab`."""

    max_effort: Literal["quick", "standard", "paper"] = Field(
        default="quick", description="the highest effort"
    )
    max_minutes: float = Field(default=10, gt=0, description="a run’s estimated time")
    max_runs: int = Field(default=3, ge=1, description="runs that wait or train at once")
    max_megabytes: int = Field(default=100, ge=1, description="the size of an upload")
    max_images: int = Field(default=5000, ge=1, description="pictures in an upload")
    max_uploads: int = Field(default=5, ge=0, description="data sets kept at once")
    keep_days: float = Field(default=7, gt=0, le=36500, description="days until an upload is deleted")


def limits() -> Limits | None:
    """The server's limits, or None if it is not shared."""
    text = os.environ.get(SHARED_VARIABLE)
    return Limits.from_json(text) if text else None


def share(chosen: Limits) -> None:
    os.environ[SHARED_VARIABLE] = chosen.model_dump_json()


def names() -> list[str]:
    return os.environ.get(NAMES_VARIABLE, "").lower().replace(",", " ").split()


def public_url() -> str:
    return os.environ.get(PUBLIC_URL_VARIABLE, "")


def as_base_path(text: str) -> str:
    """The path below which the whole app lies. It is empty, or has a slash in front and none at its end."""
    return f"/{text.strip('/')}".rstrip("/")


def own_address(listening_on: str, port: int, base_path: str) -> str:
    """The address at which the host opens the app."""
    nearest = addresses("localhost" if listening_on in EVERYWHERE else listening_on, port)[0]
    return public_url() or f"{nearest}{base_path}"


def addresses(listening_on: str, port: int) -> list[str]:
    """The addresses at which a server that listens there can be opened."""
    places = [f"[{listening_on}]" if ":" in listening_on else listening_on]
    if listening_on in EVERYWHERE:
        found = [one for some in psutil.net_if_addrs().values() for one in some]
        places = [
            one.address for one in found if one.family == socket.AF_INET and one.address not in LOOPBACK
        ]
    return [f"http://{place}:{port}" for place in places or ["localhost"]]


def signature(text: str) -> str:
    """Only this server can sign a text. A signature survives a restart."""
    return hmac.new(_secret(home() / "door.key"), text.encode(), hashlib.sha256).hexdigest()


@cache
def _secret(path: Path) -> bytes:
    try:
        with FileLock(home("locks") / "door.lock"):
            if not path.exists():
                with replacing(path) as temporary:
                    temporary.touch(0o600)
                    temporary.write_bytes(secrets.token_bytes(32))
        return path.read_bytes()
    except OSError as error:
        raise cannot_write(path, error) from None


def host_key() -> str:
    """A browser that has this key may lead the class. In all else it stays a visitor."""
    # A visitor's pass signs a text with a space in it, so no pass can equal this key.
    return signature("host")[:32]


def ensure_passcode() -> str:
    """Makes up a passcode if none was given, and gives the line that tells the host."""
    if os.environ.get(PASSCODE_VARIABLE, "").strip():
        return "Visitors are asked for your passcode."
    # It follows from the server's secret, so that a restart does not lock a class out.
    numbers = bytes.fromhex(signature("passcode"))[:PASSCODE_LENGTH]
    passcode = "".join(PASSCODE_LETTERS[number % len(PASSCODE_LETTERS)] for number in numbers)
    os.environ[PASSCODE_VARIABLE] = passcode
    return f"Visitors are asked for this passcode: {passcode}"


def host_invitation(address: str) -> str:
    link = f"{address}/lessons?{HOST_KEY_PARAMETER}={host_key()}"
    return f"To present lessons, open the host’s link, and keep it from the class:\n  {link}"


def _only_the_host() -> str:
    return HOST


def _never() -> bool:
    return False


_identify: Callable[[], str] = _only_the_host
_has_host_key: Callable[[], bool] = _never
_acts_for_host = ContextVar("acts_for_host", default=False)


def identify_with(identify: Callable[[], str], has_host_key: Callable[[], bool]) -> None:
    """Lets the app say who is asking. Workers and the command line always act for the host."""
    global _identify, _has_host_key
    _identify, _has_host_key = identify, has_host_key


def visitor() -> str:
    return HOST if _acts_for_host.get() else _identify()


def leads_class() -> bool:
    """Whether the host is asking, either at an unshared app or from a browser that has the host's key."""
    return visitor() == HOST or _has_host_key()


def check_leads_class(doing: str) -> None:
    if not leads_class():
        refuse_visitors(doing)


@contextmanager
def for_host() -> Iterator[None]:
    """What is made within belongs to the host, whoever asks. The caller decides whether they may."""
    token = _acts_for_host.set(True)
    try:
        yield
    finally:
        _acts_for_host.reset(token)


def visitors_limits() -> Limits | None:
    """The limits on whoever is asking, or None for the host, who has none."""
    return None if visitor() == HOST else limits() or Limits()


def may_change(owner: str) -> bool:
    return visitor() in (HOST, owner)


def refuse_visitors(doing: str) -> None:
    if visitor() != HOST:
        raise LabError(f"On a shared server, only its host can {doing}.")


def own_folder(*subfolders: str) -> Path:
    """A folder of the current visitor's own, which nobody else can see, even through a link."""
    return home(*subfolders) if (who := visitor()) == HOST else home("visitors", who, *subfolders)
