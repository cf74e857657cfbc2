"""The `sda-lab` command. Each module adds its subcommands with `register`."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from ..errors import LabError, cannot_write, is_disk_full
from . import data, experiments, graph, new_site, reproduce, runs, serve, simulate


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sda-lab",
        description="Find the augmentation that hides the domain. With no command, opens the app.",
    )
    serve.register(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (experiments, new_site, reproduce, data, graph, simulate, runs):
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every character.
    options = build_parser().parse_args(arguments)
    # Python would spend most of a second looking for garbage among torch's objects as it exits.
    atexit.register(gc.freeze)
    try:
        options.action(options)
        sys.stdout.flush()
    except LabError as error:
        print(f"sda-lab: {error}", *getattr(error, "__notes__", ()), file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has seen enough. Python flushes once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if not (is_disk_full(error) or error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)):
            raise
        print(f"sda-lab: {cannot_write(error.filename or 'a file', error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
