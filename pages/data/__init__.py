"""Add your own pictures, and look them over before any training."""

import streamlit as st

from ...core.data.imports import library
from ...core.data.inspection import inspect
from ...core.errors import LabError
from ..parts import datasets, link, navigation
from ..parts.text import plain
from . import add, manage, merging, overview, reading, space, understood

FIELDS = {"data": datasets.FIELD}


def render() -> None:
    st.title("What is in your pictures?")
    link.adopt("data", FIELDS)
    add.show()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=420):
            name = datasets.pick()
        actions = st.container(horizontal=True, vertical_alignment="center")
    link.publish("data", FIELDS)
    entry = library.stored(name)
    try:
        dataset = datasets.opened(name)
    except LabError as error:
        dataset = None
        st.error(plain(str(error)))

    with actions:
        if dataset and st.button("Run SDA on these", type="primary", icon=":material/play_arrow:"):
            st.switch_page(navigation.page("select"))
        if dataset and st.button("Try augmentations", icon=":material/auto_fix_high:"):
            st.session_state["dropped"] = []
            st.switch_page(navigation.page("augmentations"))
        if entry and entry.is_mine:
            manage.show(entry)
    found = inspect(dataset) if dataset else None
    is_editable = entry and entry.is_mine and not (entry.is_world or isinstance(entry, library.Damaged))
    if entry and not isinstance(entry, library.Damaged):
        manage.show_terms(entry)
    if found:
        st.header(found.summary, anchor=False)
    if found and (imported := found.dataset.imported):
        understood.show(found.dataset, imported)
    if entry and is_editable:
        understood.offer_proposal(
            entry, *((found.files, found.proposal) if found else reading.proposal(entry))
        )
        reading.show(entry, is_needed=dataset is None)
        if dataset:
            merging.show(entry, dataset)
    if found:
        overview.show(found)
    space.show()
    if not dataset:
        st.stop()
