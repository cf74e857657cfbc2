"""Draw a causal graph, and read off where a model could take a shortcut."""

import streamlit as st

from ..parts import link, navigation
from ..parts.graph import drawing as shared
from ..parts.graph import editor, graph_files
from ..parts.graph.columns import wide_and_narrow
from ..parts.text import plain
from . import answer, world

HOW_TO = """
| To | Mouse or finger | Keyboard |
| --- | --- | --- |
| add a node | double-click the canvas | **N** |
| select | click it | **Tab** to it, then **Enter** |
| move | drag it | arrow keys |
| draw an arrow | drag a node’s ➜ to another, or tap one and then the other | **A**, **Tab**, **Enter** |
| rename | double-click it | **F2** |
| delete | select, then “Delete” | **Delete** |
| undo, redo | the buttons | **Ctrl+Z**, **Ctrl+Shift+Z** |

The **domain** is where data comes from, and the **label** is what a model should predict. A **confounder**
causes both. **Features** are the parts of the **input** that the model sees.
"""


def render() -> None:
    st.title("Where could a model take a shortcut?", anchor=False)
    problems = st.container()
    with problems:
        graph_files.follow_link()
        link.adopt("graph", world.FIELDS)
        drawing = shared.current()
    graph = drawing.graph

    with st.container(horizontal=True, vertical_alignment="center"):
        graph_files.examples(graph)
        graph_files.open_menu()
        graph_files.save_menu(graph)
        graph_files.share_menu(graph)
        st.popover("Help", icon=":material/help:").markdown(HOW_TO)
        st.page_link(
            navigation.page("simulator"), label="Simulate this graph", icon=":material/arrow_forward:"
        )
        st.markdown("[Generate images ↓](#images)", width="content")
    with problems:
        shared.show_problem()
        shared.show_set_aside(drawing)

    canvas, side = wide_and_narrow(0.65)
    with canvas:
        editor.editor(drawing)
    with side:
        answer.show(graph)
        if graph.title and not shared.is_example(graph):
            st.caption(plain(f"Name: {graph.title}"))
        if graph.note:
            st.caption(plain(graph.note))
        answer.independence_question(graph)
    world.show(graph)
    link.publish("graph", world.FIELDS)
