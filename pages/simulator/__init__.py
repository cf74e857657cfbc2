"""Simulate the drawn graph, and watch what augmenting does to a model's error."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.causal.graph import Graph
from ...core.causal.scm import Settings
from ...core.errors import LabError
from ..parts import link, navigation
from ..parts.graph import drawing as shared
from ..parts.graph import editor, graph_files
from ..parts.graph.columns import wide_and_narrow
from ..parts.text import plain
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
FIELDS = controls.LINKED | {
    "view": link.Field("view", next(iter(VIEWS)), link.one_of(*VIEWS)),
    "exact": link.Field("show_exact", True, lambda text: link.one_of("0", "1")(text) == "1", "{:d}".format),
}


def render() -> None:
    st.title("Does augmenting help at a new site?", anchor=False)
    with st.container():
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
        row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
        with row:
            st.page_link(navigation.page("graph"), label="Edit the graph", icon=":material/edit:")
            graph_files.share_menu(graph, controls.settings())
        # Only the open tab is computed.
        tabs = main.tabs(list(VIEWS), key="view", on_change="rerun")
        _sliders_and_view(graph, next(tab for tab in tabs if tab.open))
        controls.folded(graph)


@page_queue.fragment
def _sliders_and_view(graph: Graph, tab: DeltaGenerator) -> None:
    controls.sliders()
    link.publish("simulator", FIELDS)
    with tab:
        try:
            VIEWS[st.session_state["view"]](graph, controls.settings())
        except LabError as error:
            st.error(plain(str(error)), icon=":material/error:")
