"""Simulate the drawn graph, and watch what augmenting does to a model's error."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.causal.graph import Graph
from ...core.causal.scm import Settings
from ..parts import link, navigation, ui
from ..parts.graph import drawing as shared
from ..parts.graph import editor, graph_files
from ..parts.graph.columns import wide_and_narrow
from ..server import page_queue
from . import appendix, controls, results

VIEWS: dict[str, Callable[[Graph, Settings], None]] = {
    "Test error": results.figure_5,
    "The data": results.data,
    "Strength": results.strength,
    "What the model uses": results.reliance,
    "Equivariance": lambda _, settings: appendix.equivariance(settings.seed),
    "Cost of invariance": lambda *_: appendix.invariance_bound(),
}
FIELDS = controls.FIELDS | {
    "view": link.Field("view", next(iter(VIEWS)), link.one_of(*VIEWS)),
    "exact": results.EXACT,
}


def render() -> None:
    st.title("Does augmenting help at a new site?", anchor=False)
    with ui.slot():
        if linked := graph_files.follow_link():
            controls.use(linked)
        link.adopt("simulator", FIELDS)
        drawing = shared.current()
        shared.show_problem()
        shared.show_set_aside(drawing)
    graph = drawing.graph

    main, side = wide_and_narrow(0.72)
    with side:
        graph_files.examples(graph)
        editor.picture(drawing)
        with ui.row(horizontal_alignment="distribute"):
            navigation.link_to("graph", "Edit the graph", "edit")
            graph_files.share_menu(graph, controls.settings())
        # Only the open tab is computed.
        tabs = main.tabs(list(VIEWS), key="view", on_change="rerun")
        _sliders_and_view(graph, next(tab for tab in tabs if tab.open))
        controls.folded(graph)


@page_queue.fragment
def _sliders_and_view(graph: Graph, tab: DeltaGenerator) -> None:
    controls.sliders()
    link.publish("simulator", FIELDS)
    with tab, ui.problems():
        VIEWS[st.session_state["view"]](graph, controls.settings())
