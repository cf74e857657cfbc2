"""Merging and renaming classes and sites."""

import streamlit as st

from ...core.data.images import Dataset
from ...core.data.imports import library, naming
from ...core.errors import LabError
from ...core.words import listing
from ..parts import controls
from ..parts.text import plain

FIELDS = {"Classes": "rename_class", "Sites": "rename_domain"}


def show(entry: library.Entry, dataset: Dataset) -> None:
    box = st.expander(controls.MERGING, key=f"merging_{entry.id}", on_change="rerun")
    if not box.open:
        return
    with box:
        kind = st.radio("Change", FIELDS, horizontal=True, label_visibility="collapsed")
        field, key = FIELDS[kind], f"{kind}_{entry.digest()}"
        renamings = getattr(entry.reading, field)
        with st.form(f"merge_{key}", border=False):
            left, right = st.columns(2)
            names = dataset.class_names if kind == "Classes" else dataset.domain_names
            chosen = left.multiselect(f"{kind} to merge, or one to rename", names, key=f"merged_{key}")
            new = right.text_input("Their new name", max_chars=library.MAX_TITLE, key=f"new_name_{key}")
            is_sent = st.form_submit_button("Use this name", type="primary")
        if is_sent and not (chosen and new.strip()):
            st.error("Choose at least one, and type the name that it should have.")
        elif is_sent:
            _keep(entry, field, naming.merged(renamings, chosen, new))
        if changes := [f"“{old}” is called “{new}”" for old, new in renamings if old != new]:
            st.markdown(plain(f"{listing(changes)}. Your files are unchanged."))
            if st.button("Go back to the files’ own names", icon=":material/undo:", key=f"unmerge_{key}"):
                _keep(entry, field, ())


def _keep(entry: library.Entry, field: str, renamings: object) -> None:
    try:
        library.save(entry.but(reading=entry.reading.but(**{field: renamings})))
    except LabError as error:
        st.error(plain(str(error)))
        return
    st.rerun()
