"""What must be adjusted for to measure the effect of the exposure on the outcome."""

import streamlit as st

from ...core.causal import edits, pictures
from ...core.causal.effect import attempt, effect
from ...core.causal.graph import Graph, Mark
from ...core.words import listing
from ..parts.graph import drawing as shared
from ..parts.text import plain
from .answer import show_lines, show_paths

TRIED = "adjusted_for"
LABELS: dict[Mark, str] = {"exposure": "Exposure: the effect of", "outcome": "Outcome: the effect on"}


def highlight(graph: Graph) -> pictures.Highlight:
    return pictures.biases(graph, _tried(graph))


def in_short(graph: Graph) -> None:
    if found := effect(graph):
        st.container(key="adjustment").markdown(f"**Adjustment.** {plain(found.verdict)}")


def show(graph: Graph) -> None:
    if len(graph.nodes) < 2:
        st.info("Draw at least two nodes, or open an example.", icon=":material/edit:")
        return
    for mark in LABELS:
        _pick(graph, mark)
    if not (found := effect(graph)):
        st.info("Choose an exposure and an outcome, to see what to adjust for.", icon=":material/edit:")
        return
    box = st.success if found.adjustment_sets else st.warning
    with st.container(key="adjustment"):
        box(plain(found.verdict), icon=f":material/{'check_circle' if found.adjustment_sets else 'block'}:")
        if len(found.adjustment_sets) > 1:
            show_lines("Minimal sets", [listing(names) for names in found.adjustment_sets])

    st.session_state[TRIED] = _tried(graph)
    given = st.multiselect(
        "Try adjusting for",
        _adjustable(graph),
        key=TRIED,
        placeholder="nothing",
        help="To adjust for a node is to compare only cases that agree on it, or to add it to a regression.",
    )
    tried = attempt(graph, given)
    with st.container(key="attempt"):
        if given:
            st.markdown(plain(tried.verdict))
        show_paths(graph, "Biasing {}", tried.biasing.paths)
    if not tried.biasing.complete:
        st.caption("Only the shortest paths are listed and coloured. The sets take all of them into account.")


def _adjustable(graph: Graph) -> list[str]:
    taken = {*graph.hidden, *graph.selected, *graph.marked("exposure"), *graph.marked("outcome")}
    return [name for name in graph.names if name not in taken]


def _tried(graph: Graph) -> list[str]:
    """The nodes that the user chose, without those that an edit has since removed, hidden or marked."""
    return [name for name in st.session_state.get(TRIED, []) if name in _adjustable(graph)]


def _pick(graph: Graph, mark: Mark) -> None:
    marked = graph.marked(mark)
    # The key names the nodes, so that a browser that has not yet seen an edit cannot send the old one back.
    key = f"{mark}_{marked}"
    st.session_state[key] = marked[0] if len(marked) == 1 else None

    def move() -> None:
        if (name := st.session_state[key]) and [name] != shared.current().graph.marked(mark):
            shared.change(lambda graph: edits.move_mark(graph, mark, name))

    st.selectbox(
        LABELS[mark],
        graph.names,
        index=0 if len(marked) == 1 else None,
        key=key,
        on_change=move,
        placeholder=listing(marked) or "Choose a node",
    )
