"""The graph's answer in words, and the independence question."""

import streamlit as st

from ...core.causal.adjustment import MAX_INDEPENDENCES, implied_independences
from ...core.causal.analysis import Analysis, analyse, independence
from ...core.causal.graph import Graph
from ...core.causal.open_paths import Path, spell
from ..parts import ui
from ..parts.text import plain

LINES_IN_VIEW = 4
# Two boxes side by side can show names of up to this many characters.
SHORT_NAME = 14


def verdict(answer: Analysis) -> None:
    box, icon = {
        "incomplete": (st.info, "edit"),
        "open": (st.warning, "alt_route"),
        "closed": (st.success, "check_circle"),
        "clear": (st.success, "check_circle"),
    }[answer.status]
    parts = [plain(answer.verdict), *(f"- {plain(step)}" for step in answer.missing)]
    if answer.advice:
        parts.append(f"**{plain(answer.advice)}**")
    with st.container(key="verdict"):
        box("\n\n".join(parts), icon=f":material/{icon}:")


def show(graph: Graph) -> None:
    answer = analyse(graph)
    verdict(answer)
    for warning in answer.warnings:
        st.error(plain(warning), icon=":material/warning:")
    show_paths(graph, "Open {} to the class", answer.spurious_paths)
    show_paths(graph, "Closed {} to the class", answer.closed_paths)
    if not answer.all_paths_listed:
        st.caption(
            "Only the shortest paths are listed and coloured. The verdict takes all of them into account."
        )


def show_paths(graph: Graph, title: str, paths: list[Path]) -> None:
    """The title has braces where the word "path" or "paths" goes."""
    dag = graph.digraph()
    show_lines(title.format("path" if len(paths) == 1 else "paths"), [spell(dag, path) for path in paths])


def show_lines(title: str, lines: list[str]) -> None:
    if not lines:
        return
    with st.container(gap="xsmall"):
        st.markdown(f"**{title}**")
        st.text("\n".join(lines[:LINES_IN_VIEW]))
        if rest := lines[LINES_IN_VIEW:]:
            st.expander(f"{len(rest)} more").text("\n".join(rest))


def independence_question(graph: Graph) -> None:
    st.subheader("Are two nodes independent?", anchor=False)
    names = graph.names
    if len(names) < 2:
        st.caption("Draw at least two nodes to ask.")
        return
    # The widgets have no keys, so that the question starts afresh when the nodes change.
    usual = [*graph.with_role("domain"), names[0]][0], [*graph.with_role("label"), names[-1]][0]
    left, right = st.columns(2) if max(map(len, names)) <= SHORT_NAME else (st.container(), st.container())
    first = left.selectbox("Is", names, names.index(usual[0]))
    second = right.selectbox("independent of", names, names.index(usual[1]))
    given = st.multiselect("given", names, placeholder="nothing else", help="Nodes whose values are known.")
    with st.container(key="independence"), ui.problems(st.markdown):
        st.markdown(plain(independence(graph, first, second, given).answer))
    if box := ui.fold("What the graph implies about independence", "implied"):
        with box:
            _implied(graph)


def _implied(graph: Graph) -> None:
    dag = graph.influences(intervened=True)
    if not (implied := implied_independences(dag, graph.hidden, selected=graph.selected)):
        st.markdown("No two observed nodes need be independent, whichever other observed nodes are given.")
        return
    st.text("\n".join(map(str, implied)))
    cut = f" Only the first {MAX_INDEPENDENCES} are listed." if len(implied) == MAX_INDEPENDENCES else ""
    st.caption(f"If real data breaks one of these, the graph is wrong. Each pair is listed once.{cut}")
