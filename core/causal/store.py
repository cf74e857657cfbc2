"""The current drawing and the graphs saved by name, in the user's data folder."""

import hashlib
import re
import uuid
from contextlib import suppress
from pathlib import Path

from ..errors import LabError
from ..hosting import own_folder
from ..paths import replacing
from .files import load_graph, presets, to_json
from .graph import Graph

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
    graphs = []
    for path in own_folder("graphs", "saved").glob("*.json"):
        with suppress(LabError):  # One bad file must not hide the others.
            graphs.append(load_graph(path))
    return {graph.title: graph for graph in sorted(graphs, key=lambda graph: graph.title.casefold())}


def save(graph: Graph, name: str, *, overwrite: bool = False) -> Graph:
    named = graph.but(title=name)
    if not named.title:
        raise LabError("Type a name to save the graph under.")
    if not overwrite and _path(named.title).exists() and saved().get(named.title) != named:
        raise LabError(f"Another graph is saved as “{named.title}”. Choose a new name, or replace it.")
    _write(_path(named.title), named)
    return named


def delete(name: str) -> None:
    _path(name).unlink(missing_ok=True)


def rescue(graph: Graph) -> None:
    """Keep a drawing that is about to be replaced, unless it can be had elsewhere."""
    kept = saved()
    if not graph.nodes or any(_looks_same(graph, one) for one in (*presets().values(), *kept.values())):
        return
    numbers = sorted(int(match[1]) for name in kept if (match := _RESCUED_NAME.fullmatch(name)))
    save(graph, f"{RESCUED} {max(numbers, default=0) + 1}")
    for number in numbers[: 1 - MAX_RESCUED]:
        delete(f"{RESCUED} {number}")


def rescued_as(graph: Graph) -> str | None:
    """The name that `rescue` keeps this drawing under, unless the user has also saved it by name."""
    names = [name for name, one in saved().items() if _looks_same(graph, one)]
    return names[0] if names and all(map(_RESCUED_NAME.fullmatch, names)) else None


def _looks_same(one: Graph, other: Graph) -> bool:
    return (one.nodes, one.edges) == (other.nodes, other.edges)


def _path(name: str) -> Path:
    # The file is named by a hash, because a graph's name may hold characters that a file name cannot.
    return own_folder("graphs", "saved") / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"


def _write(path: Path, graph: Graph) -> None:
    with replacing(path) as draft:
        draft.write_text(to_json(graph), encoding="utf-8")
