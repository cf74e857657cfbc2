"""A table of predictions as a file, in which every name stays text."""

import csv
import io
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import LabError
from ..paths import write_users_file
from ..words import spreadsheet_text
from .predictions import HEADER

# Each row is a prediction as JSON.
Rows = Iterable[dict[str, Any]]


def as_csv(rows: Rows) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(HEADER)
    for row in rows:
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row.values())
    return file.getvalue().encode("utf-8-sig")  # The byte-order mark makes Excel read UTF-8.


def as_excel(rows: Rows) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        sheet, text = book.add_worksheet("Labels"), book.add_format({"num_format": "@"})
        sheet.set_column(0, 0, 48, text)
        sheet.set_column(1, 1, 20, text)
        sheet.set_column(2, 4, 14)
        sheet.set_column(5, 5, 20, text)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, HEADER, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row.values()):
                # Plain `write` would make a formula of a name such as =1+1, and a link of an address.
                (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell)
    return file.getvalue()


class Format(NamedTuple):
    title: str
    write: Callable[[Rows], bytes]


FORMATS = {".csv": Format("CSV", as_csv), ".xlsx": Format("Excel", as_excel)}


def table_writer(output: str | PathLike[str] | None) -> Callable[[Rows], None]:
    """It checks the file's name at once, so that a slip is not found only after the work."""
    if output is None:
        return lambda _: None
    path = Path(output)
    if not (kind := FORMATS.get(path.suffix.lower() or ".csv")):
        raise LabError(f"Cannot write the table as {path.name}. Give a name that ends in .csv or .xlsx.")
    if not path.parent.is_dir():
        raise LabError(f"Cannot write {path}: there is no such folder.")
    return lambda rows: write_users_file(path, kind.write(rows))
