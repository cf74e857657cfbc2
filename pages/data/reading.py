"""The controls for how files are read: which folders or columns name the domain, the label and the group."""

import streamlit as st

from ...core.data.imports import discover, library
from ...core.data.imports.source import ROLES, USE_FOLDERS, Reading
from ...core.data.imports.trees import open_tree
from ...core.errors import LabError
from ..parts.text import plain

GROUP_HELP = "Such as the patient. Images of one group are never split between training and validation."


@st.cache_data(ttl=20, max_entries=8, show_spinner="Looking at the files…")
def _choices(_entry: library.Entry, entry_id: str, table: str | None) -> discover.Choices:
    with open_tree(_entry.location, confined=_entry.is_copy) as tree:
        return discover.choices(tree, _entry.reading if table is None else Reading(table=table))


def show(entry: library.Entry, *, is_needed: bool) -> None:
    key = f"reading_{entry.id}_{is_needed}"
    box = st.expander(
        "How the files are read: layout, columns, groups", is_needed, key=key, on_change="rerun"
    )
    if not box.open:
        return
    with box:
        try:
            reading = _edit(entry)
        except LabError as error:
            if not is_needed:
                st.warning(plain(str(error)))
            return
        if st.button("Read them this way", type="primary", disabled=reading is None) and reading:
            library.save(entry.but(reading=reading))
            st.rerun()


def _edit(entry: library.Entry) -> Reading | None:
    choices = _choices(entry, entry.digest(), None)
    table = choices.table or USE_FOLDERS
    if choices.tables:
        options = [*choices.tables, USE_FOLDERS]
        table = st.selectbox(
            "Domains and labels come from",
            options,
            options.index(table),
            format_func=lambda name: "the names of the folders" if name == USE_FOLDERS else name,
            width=420,
        )
        if table != (choices.table or USE_FOLDERS) or not (choices.header or choices.levels):
            choices = _choices(entry, entry.digest(), table)
    if table != USE_FOLDERS:
        return _columns(table, choices)
    layout = _layout(choices.levels, entry.reading.layout)
    return Reading(layout=layout, table=USE_FOLDERS if choices.tables else None) if layout else None


def _columns(table: str, choices: discover.Choices) -> Reading | None:
    chosen = {
        f"{role}_column": place.selectbox(
            f"Column of the {role}",
            [*choices.header, None] if role == "group" else [*choices.header],
            choices.header.index(choices.columns[role]) if role in choices.columns else None,
            format_func=lambda name: "None" if name is None else name,
            placeholder="Optional" if role == "group" else "Choose one",
            help=GROUP_HELP if role == "group" else None,
        )
        for role, place in zip(ROLES, st.columns(len(ROLES)), strict=True)
    }
    return (
        Reading.checked(table=table if len(choices.tables) > 1 else None, **chosen)
        if all([*chosen.values()][:3])
        else None
    )


def _layout(levels: tuple[str, ...], current: str) -> str | None:
    if len(levels) < 2:
        st.markdown("There are not two levels of folders to choose from.")
        return None
    if len(levels) == 2:
        outer, inner = (plain(name) for name in levels)
        meanings = {
            "domain/class": f"domain/class: “{outer}” is a domain, and “{inner}” a class",
            "class/domain": f"class/domain: “{outer}” is a class, and “{inner}” a domain",
        }
        return st.radio(
            "The folders are laid out as", meanings, int(current == "class/domain"), meanings.__getitem__
        )
    roles = ["domain", "class", "group", "*"]
    guesses = [*current.split("/"), *"*" * len(levels)]
    layout = "/".join(
        place.selectbox(
            plain(f"Folders such as “{name}” name the"),
            roles,
            roles.index(guess),
            format_func=lambda role: {"*": "nothing of use", "group": "group, such as a patient"}.get(
                role, role
            ),
            key=f"level_{level}_{name}",
        )
        for level, (name, guess, place) in enumerate(
            zip(levels, guesses, st.columns(len(levels)), strict=False)
        )
    )
    try:
        return Reading.checked(layout=layout).layout
    except LabError:
        st.caption("Choose one level for the domain, one for the class, and at most one for the group.")
        return None
