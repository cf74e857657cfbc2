"""`sda-lab` with no command: open the app."""

import argparse
import os
import re
import socket
import subprocess
import sys

from .. import hosting
from ..errors import LabError
from ..experiments.spec import EFFORTS, SCHEDULER_VARIABLE
from ..hosting import LOOPBACK, NAMES_VARIABLE, PASSCODE_VARIABLE, PUBLIC_URL_VARIABLE, Limits
from ..paths import ROOT, check_home
from .output import flag, given

USUAL_PORT = 8501
MAX_PASSCODE = 100
BASE_PATH_VARIABLE = "STREAMLIT_SERVER_BASE_URL_PATH"
_PUBLIC_URL = re.compile(r"(https?)://([\w.-]+)(:\d{1,5})?((?:/[\w~-][\w.~-]*)*)/?", re.ASCII | re.IGNORECASE)


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or the next free one")
    parser.add_argument(
        "--host", default=LOOPBACK[0], help="0.0.0.0 serves the network, and is shared (default: %(default)s)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="the Dask cluster that the app trains on at first"
    )
    group = parser.add_argument_group("serving a class", "Each limit is for one visitor.")
    add, add_one_of = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--shared", action="store_true", help="keep visitors apart, and out of this computer’s folders")
    add_one_of(
        "--passcode",
        metavar="TEXT",
        help=f"ask visitors for it (or set {PASSCODE_VARIABLE}; default: one is made up and printed, if "
        "other computers can reach the server)",
    )
    add_one_of("--no-passcode", action="store_true", help="let in anyone who can reach the server")
    add(
        "--name",
        action="append",
        default=[],
        help=f"a name that visitors use for the server, as in lab.example.org (or set {NAMES_VARIABLE})",
    )
    add(
        "--public-url",
        metavar="URL",
        help="the address at which a proxy offers the server, as in https://lab.example.org/sda",
    )
    for name, field in Limits.model_fields.items():
        metavar = "|".join(EFFORTS) if field.default in EFFORTS else "N"
        add(flag(name), metavar=metavar, help=f"{field.description} (default: {field.default})")
    parser.set_defaults(action=serve)


def serve(options: argparse.Namespace) -> None:
    check_home()  # An unusable data folder is better reported here than on every page.
    limits = _limits(options)
    # A class is told one address, which must not depend on what else is running.
    port = USUAL_PORT if limits and options.port is None else options.port
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.address", options.host]
    # Streamlit's own greeting advertises its tools, and may ask the internet for this computer's address.
    command += ["--logger.hideWelcomeMessage", "true"]
    if port is not None:
        _check_address(options.host, port)
        command += ["--server.port", str(port)]
    if options.no_browser:
        command += ["--server.headless", "true"]
    if options.scheduler:
        os.environ[SCHEDULER_VARIABLE] = options.scheduler
    if limits:
        hosting.share(limits)
        admission = _admit(options)
        os.environ[NAMES_VARIABLE] = ",".join([*hosting.names(), *map(_bare, options.name), options.host])
        # Streamlit's own list cannot allow every numeric address, so we check the Host header instead.
        os.environ["STREAMLIT_SERVER_ALLOWED_HOSTS"] = "*"
        command += ["--server.maxUploadSize", str(limits.max_megabytes)]
        if options.public_url:
            command += _behind_proxy(options.public_url)
        print(_greeting(options.host, port, admission), flush=True)
    if os.name != "nt":
        os.execv(sys.executable, command)  # The server replaces this process, so that signals reach it.
    sys.exit(subprocess.call(command))


def _limits(options: argparse.Namespace) -> Limits | None:
    if options.passcode is not None:
        os.environ[PASSCODE_VARIABLE] = options.passcode
    if options.no_passcode:
        os.environ.pop(PASSCODE_VARIABLE, None)
    passcode = os.environ.get(PASSCODE_VARIABLE)
    if passcode is not None and not 0 < len(passcode.strip()) <= MAX_PASSCODE:
        raise LabError(f"A passcode needs from 1 to {MAX_PASSCODE} characters.")
    chosen = given(options, Limits.model_fields)
    if options.shared or passcode or options.public_url or options.host not in LOOPBACK:
        return Limits.checked(**chosen)
    if options.name:
        raise LabError("--name is for a shared server. Add --shared.")
    if chosen:
        raise LabError(f"{flag(next(iter(chosen)))} limits the visitors to a shared server. Add --shared.")
    return None


def _admit(options: argparse.Namespace) -> str:
    """Settles who may come in to a shared server, and gives the line that says so."""
    # A server on loopback that has a public address or a name is reached through a proxy.
    if options.host in LOOPBACK and not (options.public_url or options.name or hosting.names()):
        return "Only this computer can reach it. For a class, add --host 0.0.0.0."
    if options.no_passcode:
        return "There is no passcode, so anyone who can reach this computer can come in."
    return hosting.ensure_passcode()


def _bare(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise LabError(f"--name takes a name alone, as in lab.example.org, and “{name}” is not one.")
    return name


def _behind_proxy(text: str) -> list[str]:
    """Tells the access check of the public address, and gives the flags that tell Streamlit."""
    if not (parts := _PUBLIC_URL.fullmatch(text)):
        raise LabError(
            f"--public-url takes an address such as https://lab.example.org/sda, and “{text}” is not one."
        )
    scheme, name, port, path = parts[1].lower(), parts[2].lower(), parts[3] or "", parts[4]
    # A browser leaves the usual port out of the origin that it names.
    origin = f"{scheme}://{name}{'' if (scheme, port) in (('http', ':80'), ('https', ':443')) else port}"
    os.environ[PUBLIC_URL_VARIABLE], os.environ[BASE_PATH_VARIABLE] = f"{origin}{path}", path
    os.environ[NAMES_VARIABLE] += f",{name}"
    return ["--server.corsAllowedOrigins", origin]


def _greeting(host: str, port: int, admission: str) -> str:
    base_path = hosting.as_base_path(os.environ.get(BASE_PATH_VARIABLE, ""))
    addresses = [f"{address}{base_path}" for address in hosting.addresses(host, port)]
    if public := hosting.public_url():
        addresses = [f"{public}, through a proxy that leads to {addresses[0]}"]
    lines = ["SDA Lab is shared, at", *(f"  {address}" for address in addresses)]
    invitation = hosting.host_invitation(hosting.own_address(host, port, base_path))
    return "\n".join([*lines, admission, invitation, "Ctrl+C stops it."])


def _check_address(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise LabError(f"The port must be between 1 and 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, UnicodeError, TypeError) as error:
        reason = (getattr(error, "strerror", "") or str(error)).partition(" (")[0]
        raise LabError(
            f"Cannot listen on port {port} of {host} ({reason}). Choose another with --port or --host."
        ) from None
