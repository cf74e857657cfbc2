"""Taking the domain, the class or the group from a part of each file's name."""

from typing import Any

import streamlit as st

from ...core.data.imports import naming
from ...core.data.imports.source import FOLDER_PARTS, NAMING_ROLES, ROLE_WORDS, Reading
from ...core.tables import tabulated
from ...core.words import counted, listing
from ..parts.text import plain

SHOWN_FILES = 5
SEPARATORS = {
    None: "spaces, dashes, underscores and full stops",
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
    """`files` are a sample. Gives the fields of a reading."""
    if not files:
        st.markdown("These pictures have no file names.")
        return {}
    separators = [*dict.fromkeys([*SEPARATORS, reading.part_separator])]
    separator = st.selectbox(
        "Cut each name at",
        range(len(separators)),
        separators.index(reading.part_separator),
        lambda place: SEPARATORS.get(separators[place]) or f"“{separators[place]}”",
        key=f"separator_{key}",
        width=420,
    )
    cut = separators[separator]
    count = min(max(len(naming.parts_of(file, cut)) for file in files), naming.MOST_PARTS)
    offered = [*map(str, range(1, count + 1)), *(["-1", "-2"] if count > 2 else []), *FOLDER_PARTS]
    values = {part: _values(files, part, cut) for part in (*offered, *reading.parts.values())}
    options = ["", *(part for part, names in values.items() if names or part in reading.parts.values())]

    def title(part: str) -> str:
        if not part:
            return "not from the name"
        more = ", …" if len(values[part]) > 2 else ""
        return f"{PLACES.get(part, f'part {part}')}: {', '.join(values[part][:2])}{more}"

    chosen = {
        role: place.selectbox(
            f"The {ROLE_WORDS[role]} is",
            options,
            options.index(reading.parts.get(role, "")),
            title,
            key=f"{role}_part_{cut}_{key}",
        )
        for role, place in zip(NAMING_ROLES, st.columns(len(NAMING_ROLES)), strict=True)
    }
    parts = {role: part for role, part in chosen.items() if part}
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
            kinds = (
                counted(
                    len(_values(files, part, separator)),
                    ROLE_WORDS[role],
                    "classes" if role == "label" else "",
                )
                for role, part in parts.items()
            )
            st.caption(plain(f"Among {counted(len(files), 'file')}, that gives {listing(kinds)}."))
