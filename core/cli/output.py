"""What every subcommand shares: a `--json` flag, and printing one way or the other."""

import argparse
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeAlias

from .. import tables
from ..words import paragraphs

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, summary: str, action: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(action=action)
    return parser


def given(options: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    """Those of the named options that have a value."""
    return {name: value for name, value in vars(options).items() if name in names and value is not None}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def emit(options: argparse.Namespace, result: Mapping[str, Any], *texts: str) -> None:
    """Prints the result as JSON, or else the texts as paragraphs."""
    print(json.dumps(result, indent=2, allow_nan=False) if options.json else paragraphs(*texts))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table without rows is no text at all."""
    return tables.tabulated([header, *rows], "plain") if rows else ""


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=tables.FORMATS, help="print only the table, in this format")


def written(options: argparse.Namespace, figures: tables.Table) -> str:
    write = tables.FORMATS[options.format].write if options.format else tables.as_text
    return write(figures).rstrip()
