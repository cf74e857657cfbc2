"""What the page can offer for reading some files another way."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ...core.data.imports import columns, library, readers
from ...core.data.imports.files import Files
from ...core.data.imports.in_use import decide
from ...core.data.imports.levels import Levels
from ...core.data.imports.opening import tree_of
from ...core.errors import LabError

EXAMPLES = 400


@dataclass
class Choices:
    tables: list[str] = field(default_factory=list)
    # No table is in use if the folders are.
    in_use: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    # Each role maps to the name of its column.
    columns: dict[str, str] = field(default_factory=dict)
    # These are the columns of a table that has one for each class.
    marked: list[str] = field(default_factory=list)
    # This column gives the groups unless the user says otherwise.
    likely_group: str | None = None
    levels: Levels = ()
    # An export needs no column for the site.
    is_export: bool = False
    # These files' names are a sample, spread evenly over all the pictures.
    examples: list[str] = field(default_factory=list)


def choices(entry: library.Entry, **changes: Any) -> Choices:
    """What there would be to choose from, if these fields of the entry's reading were changed."""
    entry = entry.but(reading=entry.reading.but(**changes))
    return _choices(entry, entry.digest())


@st.cache_data(ttl=20, max_entries=8, show_spinner="Looking at the files…")
def _choices(_entry: library.Entry, digest: str) -> Choices:
    # A fault in the files is passed over, because the choices are needed most when reading fails.
    with tree_of(_entry) as tree, suppress(LabError):
        found, files = Choices(), Files(tree, reading := _entry.reading)
        found.tables, pictures = readers.among(files), tree.pictures_within_reach
        found.examples = pictures[:: len(pictures) // EXAMPLES + 1]
        found.levels = files.folders.typical
        if sheets := decide(files).in_use:
            found.in_use, first = list(dict.fromkeys(sheet.table for sheet in sheets)), sheets[0]
            found.header, found.is_export = [*filter(None, first.header)], first.is_export
            found.columns = columns.of_sheet(first, reading)
            found.marked = columns.marked_columns(first, found.columns, reading, first.top)
            found.likely_group = columns.likely_group(first, [*found.columns.values(), *found.marked])
    return found


def choose(label: str, titles: dict[Any, str], current: Any, key: str, **options: Any) -> Any:
    """A select box of the keys of `titles`, which starts empty if `current` is none of them."""
    start = [*titles].index(current) if current in titles else None
    return st.selectbox(label, titles, start, titles.__getitem__, key=key, **options)
