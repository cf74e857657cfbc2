"""The controls for how files are read: which folders or columns name the site, the class and the group."""

from contextlib import suppress
from typing import Any

import streamlit as st

from ...core.data.formats.view import NAMED_SLICES, USUAL_DEPTHS
from ...core.data.imports import library, naming
from ...core.data.imports.source import ENCODINGS, NO_COLUMN, ROLES, USE_FOLDERS, Reading
from ...core.errors import LabError
from ..parts import controls
from ..parts.text import plain
from . import name_parts
from .choices import Choices, choices, choose

GROUP_HELP = "Such as the patient. A model is never scored on a group that it was trained on."
ALL_TABLES = LIKELY_GROUP = ""
LEVELS = {"domain": "site", "class": "class", "group": "group, such as a patient", "*": "nothing of use"}
SLICES = {name: f"the {name} slice" for name in NAMED_SLICES} | {
    "max": "each pixel’s brightest value",
    "mean": "each pixel’s mean",
    "number": "the slice with this number",
}


def proposal(entry: library.Entry) -> tuple[list[str], dict[str, str]]:
    """For pictures that nothing sorts, gives some of their names, and the parts of those that might."""
    with suppress(LabError):
        if not ((found := choices(entry)).levels or found.in_use):
            return found.examples, naming.proposal(found.examples)
    return [], {}


def show(entry: library.Entry, *, is_needed: bool) -> None:
    key = f"reading_{entry.id}_{is_needed}"
    box = st.expander(controls.READING, is_needed, key=key, on_change="rerun")
    if not box.open:
        return
    with box:
        try:
            found = choices(entry)
        except LabError as error:
            if not is_needed:
                st.warning(plain(str(error)))
            return
        reading = _edit(entry, found)
        if st.button("Read them this way", type="primary", disabled=reading is None) and reading:
            library.read_anew(entry, reading)
            st.rerun()


def _edit(entry: library.Entry, found: Choices) -> Reading | None:
    old, key = entry.reading, entry.digest()
    titles = [controls.FILES_TAB, controls.NAMES_TAB, controls.PICTURES_TAB]
    is_flat = not (found.levels or found.in_use)
    source, names, pictures = st.tabs(titles, default=titles[is_flat])
    with names:
        fields = name_parts.edit(found.examples, old, key)
    with pictures:
        fields |= _pictures(old, key)
    try:
        with source:
            above = st.container()
            fields["encoding"] = _encoding(old, key)
        with above:
            where = _source(entry, fields, key)
        kept = {"rename_domain": old.rename_domain, "rename_class": old.rename_class}
        return None if where is None else Reading.checked(**fields, **where, **kept)
    except LabError as error:
        st.warning(plain(str(error)))
        return None


def _encoding(old: Reading, key: str) -> str | None:
    titles = {name: encoding.title for name, encoding in ENCODINGS.items()}
    about = "The language of the Windows computer that packed the zip or saved the table."
    return choose(
        controls.ENCODING,
        titles,
        old.encoding,
        f"encoding_{key}",
        placeholder="Unicode",
        help=about,
        width=420,
    )


def _source(entry: library.Entry, fields: dict[str, Any], key: str) -> dict[str, Any] | None:
    """The fields that say which folders or columns name what, or None while some are still to be chosen."""
    found = choices(entry, encoding=(encoding := fields["encoding"]))
    table = current = ALL_TABLES if len(found.in_use) > 1 else next(iter(found.in_use), USE_FOLDERS)
    if found.tables:
        words = {
            USE_FOLDERS: "the names of the folders or files",
            ALL_TABLES: f"{len(found.in_use)} tables together",
        }
        titles = {name: words.get(name, name) for name in (current, *found.tables, USE_FOLDERS)}
        table = choose(controls.TABLE, titles, current, f"table_{encoding}_{key}", width=420)
    if table == USE_FOLDERS:
        is_by_name = "domain_part" in fields and "label_part" in fields
        layout = Reading().layout if is_by_name else _layout(found.levels, entry.reading.layout)
        return {"layout": layout, "table": USE_FOLDERS if found.tables else None} if layout else None
    if table != current:
        found = choices(entry, encoding=encoding, table=table, **{f"{role}_column": None for role in ROLES})
    chosen = _columns(found, entry.reading, fields, f"{table}_{encoding}_{key}")
    named = entry.reading.table if table == ALL_TABLES else table if len(found.tables) > 1 else None
    return None if chosen is None else chosen | {"table": named}


def _columns(found: Choices, old: Reading, parts: dict[str, Any], key: str) -> dict[str, Any] | None:
    marks = ",".join(found.marked)
    likely = f"automatic: {found.likely_group or 'none is found'}"
    extras = {
        "domain": {NO_COLUMN: "none: each table is one site"},
        "label": {marks: f"a column for each class: {', '.join(found.marked)}"} if marks else {},
        "group": {LIKELY_GROUP: likely, NO_COLUMN: "none: each picture stands alone"},
    }
    needs_no_site = len(found.in_use) > 1 or len(found.header) <= 2 or found.is_export
    current = {
        "domain": NO_COLUMN if needs_no_site or old.domain_column == NO_COLUMN else None,
        "label": marks or None,
        "group": NO_COLUMN if old.group_column == NO_COLUMN else LIKELY_GROUP,
    } | found.columns
    chosen = {}
    roles = [role for role in ROLES if f"{role}_part" not in parts]
    for role, place in zip(roles, st.columns(len(roles)), strict=True):
        titles = {name: name for name in found.header} | extras.get(role, {})
        with place:
            chosen[f"{role}_column"] = choose(
                controls.COLUMNS[role],
                titles,
                current.get(role),
                f"{role}_column_{key}",
                placeholder="Choose one",
                help=GROUP_HELP if role == "group" else None,
            )
    is_complete = None not in chosen.values()
    if chosen.get("group_column") == LIKELY_GROUP:
        chosen["group_column"] = None
    if chosen.get("label_column") == marks and not old.label_column:
        chosen["label_column"] = None  # They are found again, even if a class has a comma in its name.
    folders = {
        name: name for name in sorted({one for file in found.examples for one in file.split("/")[:-1]})
    }
    if len(folders := ({old.image_folder: old.image_folder} if old.image_folder else {}) | folders) > 1:
        chosen["image_folder"] = choose(
            controls.IMAGE_FOLDER,
            folders,
            old.image_folder,
            f"image_folder_{key}",
            placeholder="Ask me",
            width=420,
        )
    return chosen if is_complete else None


def _pictures(old: Reading, key: str) -> dict[str, Any]:
    slices, bands, depth = st.columns(3)
    with slices:
        chosen = choose(
            "Of a stack, take", SLICES, old.slice if old.slice in SLICES else "number", f"slice_{key}"
        )
        if chosen == "number":
            first = int(old.slice) if old.slice.isdecimal() else 1
            chosen = st.number_input("Slice, counted from 1", 1, 999_999, first, key=f"slice_number_{key}")
    typed = bands.text_input(
        "Channels to show as red, green and blue",
        ",".join(map(str, old.bands)),
        placeholder="1,2,3",
        help="They are counted from 1. One number alone gives a grey picture.",
        key=f"bands_{key}",
    )
    depths = {bits: f"{bits} bits" for bits in sorted({0, *USUAL_DEPTHS, old.bits or 0})}
    depths[0] = "as stated, or one for the set"
    with depth:
        bits = choose("Depth of pictures with more than 8 bits", depths, old.bits or 0, f"bits_{key}")
    return {"slice": chosen, "bands": typed, "bits": bits or None}


def _layout(levels: tuple[str, ...], current: str) -> str | None:
    if len(levels) < 2:
        st.markdown("There are not two levels of folders to choose from. Parts of the files’ names may do.")
        return current
    if len(levels) == 2:
        outer, inner = (plain(name) for name in levels)
        meanings = {
            "domain/class": f"site/class: “{outer}” is a site, and “{inner}” a class",
            "class/domain": f"class/site: “{outer}” is a class, and “{inner}” a site",
        }
        start = int(current == "class/domain")
        return st.radio("The folders are laid out as", meanings, start, meanings.__getitem__)
    roles = [*current.split("/"), *"*" * len(levels)][: len(levels)]
    for level, (name, place) in enumerate(zip(levels, st.columns(len(levels)), strict=True)):
        with place:
            label = plain(f"Folders such as “{name}” name the")
            roles[level] = choose(label, LEVELS, roles[level], f"level_{level}_{name}")
    try:
        return Reading.checked(layout="/".join(roles)).layout
    except LabError:
        st.caption("Choose one level for the site, one for the class, and at most one for the group.")
        return None
