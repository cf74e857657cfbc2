"""The current drawing and the graphs saved by name, in the user's data folder."""

import hashlib
import re
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..errors import LabError
from ..hosting import own_folder
from ..paths import replacing
from .files import load_graph, presets, to_json
from .graph import Graph

# Rescued drawings lie apart, so that making room among them never deletes a graph that the user saved.
FOLDERS = ("saved", "rescued")
RESCUED = "Unsaved drawing"
MAX_RESCUED = 10
_RESCUED_NAME = re.compile(rf"{RESCUED} (\d+)")


def current() -> Graph | None:
    """The current drawing, or None before the first edit.

    An unreadable file is set aside, so that no edit overwrites it.
    """
    path = own_folder("graphs") / "current.json"
    if not path.exists():
        return None
    try:
        return load_graph(path)
    except LabError as error:
        aside = path.replace(path.with_name(f"unreadable-{uuid.uuid4().hex[:8]}.json"))
        raise LabError(
            f"Your last drawing could not be opened. {error} It is kept as {aside.name}."
        ) from None


def set_current(graph: Graph) -> None:
    _write(own_folder("graphs") / "current.json", graph)


def saved() -> dict[str, Graph]:
    """The graphs that the user saved, and the drawings that `rescue` keeps."""
    graphs = rescued() | _read("saved")
    return {name: graphs[name] for name in sorted(graphs, key=str.casefold)}


def save(graph: Graph, name: str, *, overwrite: bool = False) -> Graph:
    named = graph.but(title=name)
    if not named.title:
        raise LabError("Type a name to save the graph under.")
    if not overwrite and _is_taken(named.title) and saved().get(named.title) != named:
        raise LabError(f"Another graph is saved as “{named.title}”. Choose a new name, or replace it.")
    _write(_path("saved", named.title), named)
    _path("rescued", named.title).unlink(missing_ok=True)
    return named


def delete(name: str) -> None:
    for folder in FOLDERS:
        _path(folder, name).unlink(missing_ok=True)


def rescue(graph: Graph) -> None:
    """Keeps a drawing that is about to be replaced, unless it can be had elsewhere."""
    if not graph.nodes or any(_looks_same(graph, one) for one in (*presets().values(), *saved().values())):
        return
    numbers = sorted(int(match[1]) for name in rescued() if (match := _RESCUED_NAME.fullmatch(name)))
    names = (f"{RESCUED} {number}" for number in count(max(numbers, default=0) + 1))
    name = next(name for name in names if not _is_taken(name))
    _write(_path("rescued", name), graph.but(title=name))
    for number in numbers[: 1 - MAX_RESCUED]:
        _path("rescued", f"{RESCUED} {number}").unlink(missing_ok=True)


def rescued() -> dict[str, Graph]:
    """The drawings that `rescue` keeps, the oldest of which make way for new ones."""
    return _read("rescued")


def rescued_as(graph: Graph) -> str | None:
    """The name that `rescue` keeps this drawing under, unless the user has also saved it."""
    if any(_looks_same(graph, one) for one in _read("saved").values()):
        return None
    return next((name for name, one in rescued().items() if _looks_same(graph, one)), None)


def _read(folder: str) -> dict[str, Graph]:
    graphs = []
    for path in own_folder("graphs", folder).glob("*.json"):
        with suppress(LabError):  # One bad file must not hide the others.
            graphs.append(load_graph(path))
    return {graph.title: graph for graph in graphs}


def _is_taken(name: str) -> bool:
    return any(_path(folder, name).exists() for folder in FOLDERS)


def _looks_same(one: Graph, other: Graph) -> bool:
    return (one.nodes, one.edges) == (other.nodes, other.edges)


def _path(folder: str, name: str) -> Path:
    # The file is named by a hash, because a graph's name may hold characters that a file name cannot.
    return own_folder("graphs", folder) / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"


def _write(path: Path, graph: Graph) -> None:
    with replacing(path) as draft:
        draft.write_text(to_json(graph), encoding="utf-8")
