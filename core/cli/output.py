"""What every subcommand shares: a `--json` flag, and printing one way or the other."""

import argparse
import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from .. import tables
from ..paths import write_users_file

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, summary: str, action: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(action=action)
    return parser


def emit(options: argparse.Namespace, result: Mapping[str, Any], text: str) -> None:
    print(json.dumps(result, indent=2, allow_nan=False) if options.json else text)


def emit_file(options: argparse.Namespace, result: Mapping[str, Any], content: bytes, note: str = "") -> None:
    """Writes the file that `--output` names, and says so unless the message would end up inside it."""
    write_users_file(options.output, content)
    if not _is_standard_output(options.output):
        emit(options, {**result, "file": str(options.output)}, f"Wrote {options.output}. {note}".strip())


def _is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return tables.tabulated([header, *rows], "plain")


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=tables.FORMATS, help="print only the table, in this format")


def written(options: argparse.Namespace, figures: tables.Table) -> str:
    write = tables.FORMATS[options.format].write if options.format else tables.as_text
    return write(figures).rstrip()
