"""A CSV or Excel file as a header and rows of text."""

import csv
import io
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ...errors import LabError
from ...words import one_line
from ..limits import MAX_IMAGES, MAX_TABLE_BYTES, check_size
from . import columns
from .trees import Tree

TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# The header is looked for in this many rows, because titles and empty rows may come before it.
HEADER_ROWS = 30


@dataclass(frozen=True)
class Cells:
    header: list[str]
    # Each row comes with the number that a spreadsheet would show for it.
    rows: Iterator[tuple[int, list[str]]]


def read(tree: Tree, name: str, chosen: dict[str, str]) -> list[Cells]:
    """Reads a text table with the separator that fits best, or each sheet that has the needed columns."""
    is_text = name.lower().endswith(TEXT_SUFFIXES)
    readings = _by_separator(tree, name) if is_text else _by_sheet(tree, name)
    options = [option for rows in readings if (option := _with_header(rows, chosen))]
    if not options:
        raise LabError(f"{posixpath.basename(name)} is empty.")
    complete = [cells for _, cells in options if columns.suffice(cells.header, chosen)]
    return complete if complete and not is_text else [max(options, key=lambda option: option[0])[1]]


def _with_header(rows: Iterator[list[str]], chosen: dict[str, str]) -> tuple[tuple[int, int], Cells] | None:
    """Finds the header, and gives how well it fits together with the table below it.

    The header is the first row with the most known column names. Among rows that tie, one with the usual
    number of cells wins.
    """
    top = list(islice(rows, HEADER_ROWS))
    widths = Counter(sum(map(bool, row)) for row in top if any(row))
    if not widths:
        return None
    usual = max(widths, key=lambda width: (widths[width], width))
    fits = [(len(columns.found(row, chosen)), min(sum(map(bool, row)), usual)) for row in top]
    place = fits.index(max(fits))
    header = [one_line(cell) for cell in top[place]]
    return fits[place], Cells(header, _filled(top[place], [top[place + 1 :], rows], first_number=place + 2))


def _filled(
    header: list[str], parts: list[Iterable[list[str]]], first_number: int
) -> Iterator[tuple[int, list[str]]]:
    count = 0
    for number, row in enumerate((row for part in parts for row in part), first_number):
        if not any(row) or row == header:  # Tables that were pasted together repeat their header.
            continue
        if any(row[len(header) :]):
            raise LabError(
                f"Row {number} of the table has more cells than its header. "
                "A name that holds the separator needs quotes around it."
            )
        if (count := count + 1) > MAX_IMAGES:
            check_size(count)
        yield number, row + [""] * (len(header) - len(row))


def _by_separator(tree: Tree, name: str) -> list[Iterator[list[str]]]:
    content = tree.read(name, MAX_TABLE_BYTES)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LabError(
            f"Line {line} of {posixpath.basename(name)} is not UTF-8 text. "
            "Save the table as “CSV UTF-8” or as an Excel workbook."
        ) from None
    return [_text_rows(text, separator) for separator in ",;\t|"]


def _text_rows(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield [cell.strip() for cell in row]
    except csv.Error:
        raise LabError(f"A quote before line {reader.line_num} of the table is never closed.") from None


def _by_sheet(tree: Tree, name: str) -> list[Iterator[list[str]]]:
    content = tree.read(name, MAX_TABLE_BYTES)
    # Inside this block, the tree turns any failure into a sentence that names the file.
    with tree.open(name):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [one.name for one in workbook.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        sheets = [workbook.get_sheet_by_name(title) for title in shown]
    return [(list(map(as_text, row)) for row in sheet.iter_rows()) for sheet in sheets if sheet.height]


def as_text(value: object) -> str:
    """A cell as text. A whole number loses its decimals, because a spreadsheet holds the label 3 as 3.0."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
