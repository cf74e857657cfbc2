"""Graphs in and out of files, links and the presets that ship with the app."""

import json
import re
from functools import cache
from pathlib import Path

from .. import links, mistakes
from ..errors import LabError
from ..paths import ASSETS
from ..value import MAX_FILE_BYTES
from . import dagitty
from .graph import Graph
from .layout import placed


def read_graph(content: str | bytes) -> Graph:
    """Reads SDA Lab's JSON, DAGitty's text or DOT. Nodes without a position are given one."""
    if len(content) > MAX_FILE_BYTES:
        raise LabError(f"This is too large to be a graph: the limit is {MAX_FILE_BYTES // 1_000_000} MB.")
    text = content if isinstance(content, str) else mistakes.text_of(content)
    if not text.strip():
        raise LabError("There is no graph to read: the text is empty.")
    # DAGitty's text can open with a brace too, as in `{a b} -> c`, but never has a colon after a name.
    if re.match(r"""\s*(\[|\{\s*("[^"]*"|'[^']*'|\w+)\s*:)""", text) or '"nodes":' in text:
        return placed(mistakes.from_json(Graph, text, "an SDA Lab graph", "nodes", "version"))
    return placed(dagitty.read(text))


def to_json(graph: Graph) -> str:
    """The graph as JSON, with a line for each node or arrow. Fields at their default are left out."""
    fields = {"version": graph.version, **graph.model_dump(exclude_defaults=True)}
    lines = []
    for key, value in fields.items():
        if isinstance(value, tuple):
            rows = ",\n".join(f"    {json.dumps(row, ensure_ascii=False)}" for row in value)
            lines.append(f'  "{key}": [\n{rows}\n  ]')
        else:
            lines.append(f'  "{key}": {json.dumps(value, ensure_ascii=False)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def to_link(graph: Graph) -> str:
    return links.pack(to_json(graph).encode(), "graph")


def from_link(token: str) -> Graph:
    return read_graph(links.unpack(token, "graph", MAX_FILE_BYTES))


@cache
def presets() -> dict[str, Graph]:
    paths = sorted((ASSETS / "graphs").glob("*.json"), key=lambda path: path.stem)
    return {path.stem: read_graph(path.read_bytes()) for path in paths}


def load_graph(source: str | Path) -> Graph:
    """Reads the graph file at this path or, if there is none, gives the preset of this name."""
    try:
        with Path(source).open("rb") as file:
            return read_graph(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        if str(source) in presets():
            return presets()[str(source)]
        raise LabError(
            f"Cannot read {source} ({error.strerror}). "
            f"Give a graph file, or a preset: {', '.join(presets())}."
        ) from None
