"""Simulate the drawn graph, and watch what augmenting does to a model's error."""

import streamlit as st

from ...core.errors import LabError
from ..parts import navigation
from ..parts.graph import drawing as shared
from ..parts.graph import editor, graph_files
from ..parts.graph.columns import wide_and_narrow
from ..parts.text import plain
from . import appendix, controls, results


def render() -> None:
    st.title("Does augmenting help in a new domain?", anchor=False)
    with st.container():
        if linked := graph_files.follow_link():
            controls.use(linked)
        drawing = shared.current()
        shared.show_problem()
    graph = drawing.graph

    main, side = wide_and_narrow(0.72)
    with side:
        graph_files.examples(graph)
        editor.picture(drawing)
        row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
        settings = controls.settings(graph)
        with row:
            st.page_link(navigation.page("graph"), label="Edit the graph", icon=":material/edit:")
            graph_files.share_menu(graph, settings)

    views = {
        "Test error": lambda: results.figure_5(graph, settings),
        "The data": lambda: results.data(graph, settings),
        "Strength": lambda: results.strength(graph, settings),
        "What the model uses": lambda: results.reliance(graph, settings),
        "Equivariance": lambda: appendix.equivariance(settings.seed),
        "Cost of invariance": appendix.invariance_bound,
    }
    # Only the open tab is computed.
    for tab, view in zip(main.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    view()
                except LabError as error:
                    st.error(plain(str(error)), icon=":material/error:")
