"""`sda-lab` with no command: open the app."""

import argparse
import os
import socket
import subprocess
import sys

from ..errors import LabError
from ..experiments.spec import SCHEDULER_VARIABLE
from ..paths import ROOT, home

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--host", default=LOOPBACK[0], help="a loopback address (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="the Dask cluster that the app trains on at first"
    )
    parser.set_defaults(action=serve)


def serve(options: argparse.Namespace) -> None:
    if options.host not in LOOPBACK:
        raise LabError(
            f"Cannot listen on {options.host}: the app has no log-in, so it serves this computer only. "
            f"Use one of {', '.join(LOOPBACK)}."
        )
    home()  # an unusable folder is better reported here than on every page
    if options.scheduler:
        os.environ[SCHEDULER_VARIABLE] = options.scheduler
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.address", options.host]
    if options.port is not None:
        _check_port(options.host, options.port)
        command += ["--server.port", str(options.port)]
    if options.no_browser:
        command += ["--server.headless", "true"]
    if os.name != "nt":
        os.execv(sys.executable, command)  # signals then reach the server itself
    sys.exit(subprocess.call(command))


def _check_port(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise LabError(f"The port must be between 1 and 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise LabError(f"Cannot listen on port {port} ({reason}). Choose another with --port.") from None
