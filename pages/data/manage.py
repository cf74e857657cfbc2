"""Renaming and deleting a data set."""

from datetime import datetime
from functools import partial

import streamlit as st

from ...core import hosting
from ...core.data.imports import library, quota
from ...core.errors import LabError
from ...core.runs import deleting
from ..parts import share
from ..parts.text import plain


def show_terms(entry: library.Entry) -> None:
    if not (limits := hosting.limits()):
        return
    if not entry.is_mine:
        terms = "Someone else shared this data set. You can use it, but not change it."
    elif entry.is_open_to_all:
        terms = "You have shared it, so anyone with a link to it or to a run on it can see it."
    else:
        terms = "Other visitors cannot see it unless you share it."
    if entry.owner:
        ends = datetime.fromtimestamp(quota.expires(entry.folder, limits))
        terms += f" It will be deleted on {ends:%d %b %Y}."
    st.caption(terms)


def show(entry: library.Entry) -> None:
    if not isinstance(entry, library.Damaged):
        _rename(entry)
    if entry.owner and hosting.limits():
        gives = "see these pictures and the runs on them, and train on them"
        share.offer(entry.id, "data", gives, partial(library.share, entry))
    _delete(entry)


def _rename(entry: library.Entry) -> None:
    with st.popover("Rename", icon=":material/edit:", key=f"rename_{entry.digest()}"):
        with st.form(f"rename_{entry.id}", border=False):
            title = st.text_input("Name", entry.title, max_chars=library.MAX_TITLE)
            is_sent = st.form_submit_button("Save the name")
        if is_sent:
            try:
                library.rename(entry, title)
                st.rerun()
            except LabError as error:
                st.error(plain(str(error)))


def _delete(entry: library.Entry) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete_{entry.id}"):
        what = (
            "the copy that SDA Lab keeps" if entry.is_copy else "what SDA Lab decoded, and none of your files"
        )
        st.markdown(f"This deletes {what}.")
        if stays := deleting.what_stays(deleting.runs_on(entry)):
            st.markdown(plain(stays))
            st.checkbox("Delete its runs too", key=f"with_runs_{entry.id}")
        st.button("Delete this data set", key=f"delete_data_{entry.id}", on_click=_delete_now, args=[entry])


def _delete_now(entry: library.Entry) -> None:
    with_runs = st.session_state.get(f"with_runs_{entry.id}", False)
    for problem in deleting.delete_data(entry, with_runs=with_runs):
        st.warning(plain(problem))
