"""SDA Lab's own source as text, for the downloads that must run without it."""

import ast
import inspect
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import NamedTuple


class Statement(NamedTuple):
    """A statement at the top level of a module, with the comments above it."""

    text: str
    is_import: bool
    defines: set[str]
    needs: set[str]


def source_of(module: ModuleType) -> tuple[list[str], str]:
    """A module's imports from outside SDA Lab, and all of its other statements."""
    return _split(_statements(Path(inspect.getfile(module))))


def needed_for(names: set[str], files: Sequence[Path]) -> tuple[list[str], str]:
    """As `source_of`, but only what it takes to define these names. The files are read and not imported."""
    statements = [one for file in files for one in _statements(file)]
    while more := {name for one in statements if one.defines & names for name in one.needs} - names:
        names = names | more
    return _split([one for one in statements if one.defines & names])


def import_block(lines: Iterable[str]) -> str:
    """The imports in their usual order, with Python's own first."""
    ordered = sorted(set(lines), key=lambda line: (line.startswith("from"), line.lower()))
    own = [line for line in ordered if line.split()[1].split(".")[0] in sys.stdlib_module_names]
    return "\n".join([*own, "", *(line for line in ordered if line not in own)])


def _split(statements: Sequence[Statement]) -> tuple[list[str], str]:
    code = "\n".join(one.text for one in statements if not one.is_import)
    return [one.text for one in statements if one.is_import], code.strip()


@cache
def _statements(file: Path) -> list[Statement]:
    """The module's docstring is left out, and so are its imports from SDA Lab."""
    lines = file.read_text(encoding="utf-8").split("\n")
    statements = []
    for before, node in pairwise(ast.parse("\n".join(lines)).body):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
            assigned = {one.id for one in names if isinstance(one.ctx, ast.Store)}
            defines = {node.name} if isinstance(node, ast.FunctionDef | ast.ClassDef) else assigned
            text = "\n".join(lines[before.end_lineno : node.end_lineno])
            statements.append(Statement(text, False, defines, {one.id for one in names} - assigned))
        elif not getattr(node, "level", 0):
            # Each name gets a line of its own, so that none is imported twice or without need.
            start = ast.unparse(node).partition("import ")[0]
            for alias in node.names:
                text = f"{start}import {ast.unparse(alias)}"
                defines = {alias.asname or alias.name.partition(".")[0]}
                statements.append(Statement(text, True, defines, set()))
    return statements
