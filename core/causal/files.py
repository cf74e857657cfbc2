"""Graphs in and out of files, links and the presets that ship with the app."""

import base64
import json
import re
import textwrap
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import LabError
from ..paths import ASSETS
from . import dagitty
from .graph import VERSION, Edge, Graph, Node
from .layout import placed

MAX_BYTES = 2_000_000
MAX_LINK = 16_000
LINK_VERSION = 1


def read_graph(content: str | bytes) -> Graph:
    """Reads SDA Lab's JSON or DAGitty's text. Nodes without a position are given one."""
    if len(content) > MAX_BYTES:
        raise LabError(f"This is too large to be a graph: the limit is {MAX_BYTES // 1_000_000} MB.")
    try:
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1  # type: ignore[arg-type]
        raise LabError(
            f"Line {line}: this is not UTF-8 text. Save the file as UTF-8 and try again."
        ) from None
    if not text.strip():
        raise LabError("There is no graph to read: the text is empty.")
    # DAGitty's text can open with a brace too, as in `{a b} -> c`, but never has a colon after a name.
    is_json = re.match(r"""\s*(\[|\{\s*("[^"]*"|'[^']*'|\w+)\s*:)""", text)
    return placed(_from_json(text) if is_json or '"nodes":' in text else dagitty.read(text))


def _from_json(text: str) -> Graph:
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        raise LabError(f"Line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise LabError("This JSON is nested too deeply, or holds a number too long, to be a graph.") from None
    if not isinstance(fields, dict) or not {"version", "nodes"} & set(fields):
        raise LabError("This JSON is not an SDA Lab graph, which is one object with “nodes” and “edges”.")
    try:
        return Graph.from_json(text)
    except LabError:
        if fields.get("version", VERSION) == VERSION:
            _blame_an_entry(fields)
        raise


def _blame_an_entry(fields: dict[str, Any]) -> None:
    """Say which node or arrow is wrong, if one is."""
    for key, noun, kind in (("nodes", "Node", Node), ("edges", "Arrow", Edge)):
        entries = fields.get(key)
        for number, entry in enumerate(entries if isinstance(entries, list) else [], start=1):
            text = json.dumps(entry)
            try:
                kind.from_json(text)
            except LabError as error:
                raise LabError(
                    f"{noun} {number}, {textwrap.shorten(text, 50, placeholder=' …')}: {error}"
                ) from None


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
    """The value of a link's `graph` parameter: a version, a dot, and the compressed JSON."""
    packed = base64.urlsafe_b64encode(zlib.compress(to_json(graph).encode(), 9)).decode().rstrip("=")
    if len(packed) > MAX_LINK:
        raise LabError("This graph is too large for a link. Download it and send the file.")
    return f"{LINK_VERSION}.{packed}"


def from_link(token: str) -> Graph:
    damaged = LabError(
        "The graph in this link is damaged. Perhaps the link was cut short when it was copied."
    )
    match = re.fullmatch(r"([0-9]{1,6})\.(.*)", token)
    if not match:
        raise damaged
    if int(match[1]) > LINK_VERSION:
        raise LabError("This link comes from a newer SDA Lab. Update SDA Lab to open it.")
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(match[2] + "=="), MAX_BYTES)
    except (ValueError, zlib.error):
        raise damaged from None
    if not unpacker.eof:
        raise damaged
    return read_graph(content)


@cache
def presets() -> dict[str, Graph]:
    paths = sorted((ASSETS / "graphs").glob("*.json"), key=lambda path: path.stem)
    return {path.stem: read_graph(path.read_bytes()) for path in paths}


def load_graph(source: str | Path) -> Graph:
    """Reads the graph file at this path or, if there is none, gives the preset of this name."""
    try:
        with Path(source).open("rb") as file:
            return read_graph(file.read(MAX_BYTES + 1))
    except OSError as error:
        if str(source) in presets():
            return presets()[str(source)]
        raise LabError(
            f"Cannot read {source} ({error.strerror}). "
            f"Give a graph file, or a preset: {', '.join(presets())}."
        ) from None
