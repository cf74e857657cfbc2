"""The one graph that both pages show. It lives on disk, so every tab sees it; each tab has its own undo."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ....core.causal import files, store
from ....core.causal.graph import Graph
from ....core.errors import LabError
from ..text import plain

FIRST_EXAMPLE = "figure-1"
UNDO_STEPS = 200
# Streamlit starts a new run before the last one has stopped, so even one tab edits from two threads.
LOCK = threading.RLock()


@dataclass
class Drawing:
    graph: Graph
    past: list[Graph] = field(default_factory=list)
    future: list[Graph] = field(default_factory=list)
    receipt: dict[str, Any] = field(default_factory=lambda: {"client": "", "count": 0})  # of the last edit

    def edit(self, graph: Graph) -> None:
        if graph == self.graph:
            return
        # An example's name and note would be wrong about a graph that has since changed.
        if is_example(graph) and _meaning(graph) != _meaning(self.graph):
            graph = graph.but(title="", note="")
        self._commit(graph)

    def open(self, graph: Graph) -> None:
        if graph != self.graph:
            store.rescue(self.graph)
            self._commit(graph)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def adopt(self, graph: Graph) -> None:
        self.past, self.future, self.graph = [*self.past, self.graph][-UNDO_STEPS:], [], graph

    def _commit(self, graph: Graph) -> None:
        store.set_current(graph)
        self.adopt(graph)

    def _step(self, source: list[Graph], other: list[Graph]) -> None:
        if source:
            store.set_current(source[-1])
            other.append(self.graph)
            self.graph = source.pop()


def is_example(graph: Graph) -> bool:
    return any((graph.title, graph.note) == (one.title, one.note) for one in files.presets().values())


def _meaning(graph: Graph) -> tuple[object, ...]:
    return [node.model_dump(exclude={"position"}) for node in graph.nodes], graph.edges


def current() -> Drawing:
    with LOCK:
        try:
            stored = store.current()
        except LabError as error:
            st.warning(plain(str(error)))
            stored = None
        first = Drawing(stored or files.presets()[FIRST_EXAMPLE])
        drawing: Drawing = st.session_state.setdefault("drawing", first)
        if stored and stored != drawing.graph:
            drawing.adopt(stored)  # another tab changed it
        return drawing


def attempt(action: Callable[[], object]) -> None:
    """For callbacks, which run before the page is laid out: a refusal waits for `show_problem`."""
    try:
        with LOCK:
            action()
    except LabError as error:
        st.session_state["drawing_problem"] = str(error)


def show_problem() -> None:
    if problem := st.session_state.pop("drawing_problem", None):
        st.error(plain(problem), icon=":material/error:")
