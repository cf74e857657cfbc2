"""Decides whether folders or a table say what the images are, and lists them."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...errors import LabError
from ...words import counted
from ...words import listing as in_words
from ..limits import MAX_CLASSES, MAX_DOMAINS
from . import cells, columns, folders, parquet, paths
from .levels import Levels
from .source import ROLES, USE_FOLDERS, Listing, Reading
from .trees import Tree

PARQUET = ".parquet"
TABLE_SUFFIXES = (*cells.TEXT_SUFFIXES, *cells.WORKBOOK_SUFFIXES, PARQUET)
MAX_TABLES = 20


@dataclass(frozen=True)
class Choices:
    """What a page can offer for reading these files another way."""

    tables: list[str]
    table: str | None  # This is the table in use, or None if the folders are.
    header: list[str]
    columns: dict[str, str]  # Each role maps to the name of its column.
    levels: Levels  # There are no levels of folders to choose from if a table is in use.


def choices(tree: Tree, reading: Reading) -> Choices:
    """The other ways to read these files. It never raises, because it is needed most when reading fails."""
    tables: list[str] = []
    table, header, levels = None, [], Levels()
    with suppress(LabError):
        tables = _tables(tree)
        table = _table_in_use(tree, reading)
        header = _header(tree, table, reading) if table else []
        levels = () if table else folders.typical_levels(tree)
    found = {role: header[place] for role, place in columns.found(header, reading.columns).items()}
    return Choices(tables, table, list(dict.fromkeys(filter(None, header))), found, levels)


def list_images(tree: Tree, reading: Reading, title: str) -> Listing:
    table = _table_in_use(tree, reading)
    if table is None:
        listing = folders.read(tree, reading.layout, title)
        if reading.table is None and (unused := _tables(tree)):
            listing.notes.append(
                f"The folders give the domains and labels. To take them from {unused[0]}, choose its columns."
            )
    elif table.lower().endswith(PARQUET):
        listing = parquet.read(tree, _parquet_files(tree, table, bool(reading.table)), reading.columns)
    else:
        listing = _from_cells(tree, table, reading)
    if table and (left := set(filter(folders.is_picture, tree.names)) - set(listing.files)):
        listing.notes.append(
            f"{table} says what the images are, and leaves out {counted(len(left), 'image')}."
        )
    if table and reading.layout != Reading().layout:
        listing.notes.append(f"The layout is not used, because {table} says what the images are.")
    listing.notes += tree.notes
    _check_names(listing)
    return listing


def _from_cells(tree: Tree, table: str, reading: Reading) -> Listing:
    name = posixpath.basename(table)
    sheets = [
        (one, columns.require(name, one.header, reading.columns))
        for one in cells.read(tree, table, reading.columns)
    ]

    def rows() -> Iterator[paths.Row]:
        for sheet, places in sheets:
            for number, row in sheet.rows:
                path, domain, label, group = (row[places[role]] if role in places else "" for role in ROLES)
                if "\n" in path + domain + label + group:
                    raise LabError(
                        f"Row {number} of {name} has a line break in a name, or a quote that is never closed."
                    )
                yield number, path, domain, label, group

    listing = paths.read(tree, table, rows())
    listing.notes += columns.group_hint(sheets[0][0].header, sheets[0][1])
    return listing


def _parquet_files(tree: Tree, table: str, is_named: bool) -> list[str]:
    """All Parquet files or, if the user named one, those whose names differ from its name only in digits."""
    files = [name for name in tree.names if name.lower().endswith(PARQUET)]
    return [name for name in files if not is_named or re.sub(r"\d", "", name) == re.sub(r"\d", "", table)]


def _tables(tree: Tree) -> list[str]:
    """The tables among the files, shallowest first. The first Parquet file stands for all Parquet files."""
    names = [name for name in tree.names if name.lower().endswith(TABLE_SUFFIXES)]
    later_shards = set([name for name in names if name.lower().endswith(PARQUET)][1:])
    tables = [name for name in names if name not in later_shards]
    return sorted(tables, key=lambda name: name.count("/"))[:MAX_TABLES]


def _header(tree: Tree, table: str, reading: Reading) -> list[str]:
    if table.lower().endswith(PARQUET):
        return parquet.header(tree, table)
    return cells.read(tree, table, reading.columns)[0].header


def _table_in_use(tree: Tree, reading: Reading) -> str | None:
    if reading.table == USE_FOLDERS:
        return None
    tables = _tables(tree)
    if reading.table:
        if not (named := [name for name in tree.names if f"/{name}".endswith(f"/{reading.table}")]):
            raise LabError(f"There is no table “{reading.table}” among these files.")
        return named[0]
    fitting, unreadable = [], []
    for table in tables:
        try:
            header = _header(tree, table, reading)
            # A Parquet file's images may be in a column of any name.
            is_parquet = (
                table.lower().endswith(PARQUET)
                and {"domain", "label"} <= columns.found(header, reading.columns).keys()
            )
            if is_parquet or columns.suffice(header, reading.columns):
                fitting.append(table)
        except LabError as error:
            unreadable.append(error)
    if unreadable and not fitting:  # The unreadable table may well be the one that says what the images are.
        raise LabError(
            f"{unreadable[0]} To go by the folders’ names instead, choose those (--table {USE_FOLDERS})."
        )
    if len(fitting) > 1:
        raise LabError(
            f"Several tables list images: {in_words(fitting)}. Choose one (--table), "
            f"or the folders (--table {USE_FOLDERS})."
        )
    if fitting or (tables and (reading.columns or not _has_class_folders(tree))):
        return (fitting or tables)[0]
    if reading.columns:
        raise LabError("Columns were chosen, but there is no table among these files.")
    return None


def _has_class_folders(tree: Tree) -> bool:
    return any(map(folders.is_picture, tree.names)) and len(folders.typical_levels(tree)) >= 2


def _check_names(listing: Listing) -> None:
    for names, limit, what in (
        (listing.domains, MAX_DOMAINS, "domains"),
        (listing.labels, MAX_CLASSES, "classes"),
    ):
        if (count := len(set(names))) > limit:
            raise LabError(
                f"There are {count:,} {what}, such as “{names[0]}”, and the limit is {limit:,}. "
                "Check that the right column or level of folders names them."
            )
