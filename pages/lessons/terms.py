"""Help with the words that a text uses, right under it."""

import streamlit as st

from ...core.lessons.shelf import terms_in
from ..parts import ui


def show(text: str) -> None:
    if found := terms_in(text):
        with ui.row(gap="xsmall"):
            st.caption("What is meant by", width="content")
            for term, meaning in found.items():
                st.popover(term, type="tertiary", icon=":material/help:").markdown(meaning)
