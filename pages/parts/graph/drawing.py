"""The drawing that the Causal graph page and the Simulator both show.

It is kept on disk, so every browser tab sees the same one. Each tab has its own undo history.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from ....core.causal import files, store
from ....core.causal.graph import Graph
from ....core.errors import LabError
from .. import ui
from ..text import plain

FIRST_EXAMPLE = "figure-1"
UNDO_STEPS = 200
# Streamlit starts a new run before the last one has stopped, so even one tab edits from two threads.
LOCK = threading.RLock()


class Step(NamedTuple):
    """One state in the undo history."""

    graph: Graph
    versions: set[Graph]


class SetAside(NamedTuple):
    """An unsaved drawing that another graph replaced, and the name that it is kept under."""

    step: Step
    name: str


@dataclass
class Drawing:
    graph: Graph
    # These are the states in which this graph was opened or saved. Its edits share the set, and opening
    # another graph starts a new one, so the set tells this graph from another of the same name.
    versions: set[Graph] = field(default_factory=set)
    past: list[Step] = field(default_factory=list)
    future: list[Step] = field(default_factory=list)
    set_aside: SetAside | None = None
    # The receipt tells the browser which of its edits was applied last.
    receipt: dict[str, Any] = field(default_factory=lambda: {"client": "", "count": 0})

    def edit(self, graph: Graph) -> None:
        if graph == self.graph:
            return
        # An example's name and note would be wrong about a graph that has since changed.
        if is_example(graph) and _meaning(graph) != _meaning(self.graph):
            graph = graph.but(title="", note="")
        # Whatever is drawn after the last node has been deleted is another graph.
        self._commit(Step(graph, self.versions if graph.nodes else set()))

    def open(self, graph: Graph) -> None:
        if graph == self.graph:
            self.versions.add(graph)
            return
        store.rescue(self.graph)
        store.set_current(graph)
        self.adopt(graph)

    def save(self, name: str, *, replace: bool) -> None:
        """Without `replace`, the name must be free or hold an earlier version of this same graph."""
        named = self.graph.but(title=name, note="" if is_example(self.graph) else self.graph.note)
        is_same = named.title == self.graph.title and store.saved().get(named.title) in self.versions
        self.versions.add(store.save(named, name, overwrite=replace or is_same))
        self.edit(named)

    def bring_back(self, kept: SetAside) -> None:
        if kept != self.set_aside:  # This is the second click of a double click.
            return
        replaced = self._step
        store.rescue(replaced.graph)
        self._commit(kept.step)
        self.set_aside = None if replaced.graph in replaced.versions else _set_aside(replaced)

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def adopt(self, graph: Graph) -> None:
        """Show another graph, which is already stored as the current one."""
        # Opening several graphs in a row, without editing them, keeps the offer of the user's own drawing.
        if not self.set_aside or self.graph not in self.versions:
            self.set_aside = _set_aside(self._step) or self.set_aside
        self._advance(Step(graph, {graph}))

    @property
    def _step(self) -> Step:
        return Step(self.graph, self.versions)

    def _commit(self, step: Step) -> None:
        store.set_current(step.graph)
        self._advance(step)

    def _advance(self, step: Step) -> None:
        self.past, self.future = [*self.past, self._step][-UNDO_STEPS:], []
        self._show(step)

    def _travel(self, source: list[Step], other: list[Step]) -> None:
        if source:
            store.set_current(source[-1].graph)
            other.append(self._step)
            self._show(source.pop())

    def _show(self, step: Step) -> None:
        self.graph, self.versions = step
        if self.set_aside and _meaning(self.set_aside.step.graph) == _meaning(self.graph):
            self.set_aside = None


def _set_aside(step: Step) -> SetAside | None:
    name = store.rescued_as(step.graph)
    return SetAside(step, name) if name else None


def is_example(graph: Graph) -> bool:
    return any((graph.title, graph.note) == (one.title, one.note) for one in files.presets().values())


def _meaning(graph: Graph) -> tuple[object, ...]:
    return [node.model_dump(exclude={"position"}) for node in graph.nodes], graph.edges, graph.data


def current() -> Drawing:
    with LOCK:
        stored = None
        with ui.problems(st.warning):
            stored = store.current()
        first = stored or files.presets()[FIRST_EXAMPLE]
        drawing: Drawing = st.session_state.setdefault("drawing", Drawing(first, {first}))
        if stored and stored != drawing.graph:
            drawing.adopt(stored)  # Another tab has changed the drawing.
        return drawing


def attempt(action: Callable[[], object]) -> None:
    """Runs a callback's action. The page is not laid out yet, so an error is kept for `show_problem`."""
    try:
        with LOCK:
            action()
    except LabError as error:
        st.session_state["drawing_problem"] = str(error)


def change(edit: Callable[[Graph], Graph]) -> None:
    """Edits the drawing from a widget's callback."""
    drawing = current()
    attempt(lambda: drawing.edit(edit(drawing.graph)))


def show_problem() -> None:
    place = ui.slot()
    if problem := st.session_state.pop("drawing_problem", None):
        place.error(plain(problem), icon=":material/error:")


def show_set_aside(drawing: Drawing) -> None:
    """Say where a replaced drawing went, until the user brings it back or dismisses the message."""

    def dismiss() -> None:
        drawing.set_aside = None

    if not (kept := drawing.set_aside):
        return
    with ui.row(key="set_aside"):
        st.info(
            plain(f"Your drawing was replaced. It is kept as “{kept.name}”, under Open on the graph page."),
            icon=":material/inventory_2:",
        )
        st.button(
            "Bring it back",
            icon=":material/undo:",
            type="primary",
            key=f"bring_back_{kept.name}",
            on_click=attempt,
            args=(lambda: drawing.bring_back(kept),),
        )
        st.button("Dismiss", type="tertiary", on_click=dismiss)
