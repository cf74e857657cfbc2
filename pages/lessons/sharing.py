"""The ways in which a lesson goes to other people."""

from functools import partial

import streamlit as st

from ...core import hosting
from ...core.lessons import files
from ...core.lessons.lesson import Lesson
from ..parts import ui


def offer(name: str, lesson: Lesson) -> None:
    if hosting.limits() and hosting.leads_class():
        st.caption("The whole class has this lesson in its list.")
    with ui.problems(st.caption):
        token = files.to_link(lesson)
        st.caption(
            "This link holds the whole lesson, but none of your own pictures. It opens on any computer "
            "where SDA Lab runs at this address."
        )
        ui.link_to_copy({"shared": token})
    ui.download("Download its file", partial(files.to_file, lesson), f"{name}.toml")
