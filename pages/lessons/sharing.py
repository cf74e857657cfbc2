"""The ways in which a lesson goes to other people."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from ...core import hosting
from ...core.errors import LabError
from ...core.lessons import files
from ...core.lessons.lesson import Lesson
from ..parts.text import plain


def offer(name: str, lesson: Lesson) -> None:
    if hosting.limits() and hosting.leads_class():
        st.caption("The whole class has this lesson in its list.")
    try:
        query = urlencode({"shared": files.to_link(lesson)})
        st.caption(
            "This link holds the whole lesson, but none of your own pictures. It opens on any computer "
            "where SDA Lab runs at this address."
        )
        st.code(f"{st.context.url or ''}?{query}", language=None)
    except LabError as error:
        st.caption(plain(str(error)))
    content = partial(files.to_file, lesson)
    st.download_button(
        "Download its file", content, f"{name}.toml", icon=":material/download:", on_click="ignore"
    )
