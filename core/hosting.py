"""Whether this process serves a class, under which limits, and for whom it acts at the moment."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import Field

from .errors import LabError
from .paths import home
from .value import Value

# This environment variable holds the limits as JSON. A server is shared exactly when it is set.
SHARED_VARIABLE = "SDA_LAB_SHARED"
PASSCODE_VARIABLE = "SDA_LAB_PASSCODE"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
# The host sits at the computer itself, sees everything and has no limits. Each visitor has a random key.
HOST = ""


class Limits(Value):
    """The limits that apply to each visitor. Every field is also a flag of `sda-lab`."""

    max_effort: Literal["quick", "standard", "paper"] = Field(
        default="quick", description="the highest effort"
    )
    max_minutes: float = Field(default=10, gt=0, description="a run’s estimated time")
    max_runs: int = Field(default=3, ge=1, description="runs that wait or train at once")
    max_megabytes: int = Field(default=100, ge=1, description="the size of an upload")
    max_images: int = Field(default=5000, ge=1, description="images in an upload")
    max_uploads: int = Field(default=5, ge=0, description="data sets kept at once")
    keep_days: float = Field(default=7, gt=0, le=36500, description="days until an upload is deleted")


def limits() -> Limits | None:
    """The server's limits, or None if it is not shared."""
    text = os.environ.get(SHARED_VARIABLE)
    return Limits.from_json(text) if text else None


def share(chosen: Limits) -> None:
    os.environ[SHARED_VARIABLE] = chosen.model_dump_json()


def _only_the_host() -> str:
    return HOST


_identify: Callable[[], str] = _only_the_host


def identify_with(identify: Callable[[], str]) -> None:
    """Lets the app say who is asking. Workers and the command line always act for the host."""
    global _identify
    _identify = identify


def visitor() -> str:
    return _identify()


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
