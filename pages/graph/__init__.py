"""Draw a causal graph, and read off where a model could take a shortcut."""

import streamlit as st

from ...core.causal import pictures
from ..parts import link, navigation, ui
from ..parts.graph import drawing as shared
from ..parts.graph import editor, graph_files
from ..parts.graph.columns import wide_and_narrow
from ..parts.text import plain
from . import adjusting, answer, ties, world

HOW_TO = """
| To | Mouse or finger | Keyboard |
| --- | --- | --- |
| add a node | double-click the canvas | **N** |
| select | click it | **Tab** to it, then **Enter** |
| move | drag it | arrow keys |
| draw an arrow | drag a node’s ➜ to another, or tap one and then the other | **A**, **Tab**, **Enter** |
| reach an arrow | click it | **E** on a node steps through its arrows |
| rename | double-click it | **F2** |
| delete | select, then “Delete” | **Delete** |
| undo, redo | the buttons | **Ctrl+Z**, **Ctrl+Shift+Z** |

The **site** is where data comes from, and the **class** is what a model should predict. A **confounder**
causes both. **Features** are the parts of the **input** that the model sees.

Adjustment sets are for the effect of an **exposure** on an **outcome**. Until you mark other nodes, those are
the site and the class.
"""
QUESTIONS = {"shortcut": "Shortcuts", "adjustment": "Adjustment sets"}
FIELDS = world.FIELDS | {
    "question": link.choice("graph_question", "Question", QUESTIONS, st.segmented_control)
}


def render() -> None:
    st.title("Where could a model take a shortcut?", anchor=False)
    with (problems := ui.slot()):
        graph_files.follow_link()
        link.adopt("graph", FIELDS)
        drawing = shared.current()
    graph, is_adjusting = drawing.graph, st.session_state["graph_question"] == "adjustment"
    highlighter = adjusting.highlight if is_adjusting else pictures.shortcuts

    with ui.row():
        graph_files.examples(graph)
        graph_files.open_menu()
        graph_files.save_menu(graph, highlighter(graph))
        graph_files.share_menu(graph)
        st.popover("Help", icon=":material/help:").markdown(HOW_TO)
        navigation.link_to("simulator", "Simulate this graph", "arrow_forward")
        st.markdown("[Generate pictures ↓](#images)", width="content")
    with problems:
        shared.show_problem()
        shared.show_set_aside(drawing)

    canvas, side = wide_and_narrow(0.65)
    with canvas:
        editor.editor(drawing, highlighter)
    with side:
        FIELDS["question"].show(required=True, label_visibility="collapsed", width="stretch")
        if is_adjusting:
            adjusting.show(graph)
        else:
            answer.show(graph)
            ties.show(graph)
            adjusting.in_short(graph)
        if graph.title and not shared.is_example(graph):
            st.caption(plain(f"Name: {graph.title}"))
        if graph.note:
            st.caption(plain(graph.note))
        answer.independence_question(graph)
    world.show(graph)
    link.publish("graph", FIELDS)
