"""Taking the site, the class or the group from a part of each file's name."""

from typing import Any

import streamlit as st

from ...core.data.imports import naming
from ...core.data.imports.source import FOLDER_PARTS, NAMING_ROLES, ROLE_WORDS, Reading
from ...core.tables import tabulated
from ...core.words import counted, listing
from ..parts.text import plain
from .choices import choose

SHOWN_FILES = 5
SEPARATORS = {
    "": "spaces, dashes, underscores and full stops",
    "_": "underscores",
    "-": "dashes",
    " ": "spaces",
}
PLACES = {
    "-1": "last part",
    "-2": "last but one",
    "folder": "its folder",
    "outer-folder": "the folder around that",
}


def edit(files: list[str], reading: Reading, key: str) -> dict[str, Any]:
    """Shows the controls for a sample of the files' names, and gives the fields of a Reading."""
    if not files:
        st.markdown("These pictures have no file names.")
        return {}
    old = reading.part_separator or ""
    separators = SEPARATORS | {old: SEPARATORS.get(old, f"“{old}”")}
    cut = choose("Cut each name at", separators, old, f"separator_{key}", width=420) or None
    count = min(max(len(naming.parts_of(file, cut)) for file in files), naming.MOST_PARTS)
    offered = [*map(str, range(1, count + 1)), *(["-1", "-2"] if count > 2 else []), *FOLDER_PARTS]
    values = {part: _values(files, part, cut) for part in (*offered, *reading.parts.values())}
    titles, parts = {"": "not from the name"}, {}
    for part, names in values.items():
        if names or part in reading.parts.values():
            more = ", …" if len(names) > 2 else ""
            titles[part] = f"{PLACES.get(part, f'part {part}')}: {', '.join(names[:2])}{more}"
    for role, place in zip(NAMING_ROLES, st.columns(len(NAMING_ROLES)), strict=True):
        with place:
            label, current = f"The {ROLE_WORDS[role]} is", reading.parts.get(role, "")
            if part := choose(label, titles, current, f"{role}_part_{cut}_{key}"):
                parts[role] = part
    _preview(files, parts, cut)
    return {f"{role}_part": part for role, part in parts.items()} | {"part_separator": cut if parts else None}


def _values(files: list[str], part: str, separator: str | None) -> list[str]:
    return [*filter(None, dict.fromkeys(naming.part_of(file, part, separator) for file in files))]


def _preview(files: list[str], parts: dict[str, str], separator: str | None) -> None:
    lines = [["file", "its parts", *(ROLE_WORDS[role] for role in parts)]]
    for file in files[:: len(files) // SHOWN_FILES + 1]:
        found = (naming.part_of(file, part, separator) or "(none: left out)" for part in parts.values())
        lines.append([file, " | ".join(naming.parts_of(file, separator)), *found])
    with st.container(key="name_preview"):
        st.code(tabulated(lines, "simple"), language=None)
        if parts:
            sizes = {ROLE_WORDS[role]: len(_values(files, part, separator)) for role, part in parts.items()}
            kinds = (
                counted(size, word, "classes" if word == "class" else "") for word, size in sizes.items()
            )
            st.caption(plain(f"Among {counted(len(files), 'file')}, that gives {listing(kinds)}."))
