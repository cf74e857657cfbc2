"""A table of predictions as a file, in which every name stays text."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..data.answers import NO_CLASS_WORDS
from ..errors import LabError
from ..paths import write_users_file
from ..words import spreadsheet_text
from .predictions import HEADER

# Each row is a prediction as JSON.
Rows = Iterable[dict[str, Any]]
# These are each site's counts as JSON, by its title.
Counts = Mapping[str, Rows]


def as_csv(rows: Rows, _: Counts) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(HEADER)
    for row in rows:
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row.values())
    return file.getvalue().encode("utf-8-sig")  # The byte-order mark makes Excel read UTF-8.


def as_excel(rows: Rows, counts: Counts) -> bytes:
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
        if counts:
            _write_counts(book.add_worksheet("Counts"), counts)
    return file.getvalue()


def _write_counts(sheet: Any, counts: Counts) -> None:
    """Each site has three columns. The sheet can only be written a row at a time."""
    by_site = [
        {one["label"]: [one["count"], *(one["interval"] or ["", ""])] for one in own}
        for own in counts.values()
    ]
    sheet.set_column(0, 3 * len(counts), 18)
    for place, title in enumerate(counts):
        sheet.write_string(0, 1 + 3 * place, title)
    sheet.write_row(1, 0, ["class", *["count", "95% interval from", "to"] * len(counts)])
    for number, label in enumerate(dict.fromkeys(label for own in by_site for label in own), 2):
        sheet.write_string(number, 0, label or NO_CLASS_WORDS)
        sheet.write_row(number, 1, [cell for own in by_site for cell in own.get(label, [""] * 3)])


class Format(NamedTuple):
    title: str
    write: Callable[[Rows, Counts], bytes]


FORMATS = {".csv": Format("CSV", as_csv), ".xlsx": Format("Excel", as_excel)}


def table_writer(output: str | PathLike[str] | None) -> Callable[[Mapping[str, Any]], None]:
    """It takes a job's JSON. The name is checked at once, so that a slip is not found only after the work."""
    if output is None:
        return lambda _: None
    path = Path(output)
    if not (kind := FORMATS.get(path.suffix.lower() or ".csv")):
        raise LabError(f"Cannot write the table as {path.name}. Give a name that ends in .csv or .xlsx.")
    if not path.parent.is_dir():
        raise LabError(f"Cannot write {path}: there is no such folder.")
    return lambda found: write_users_file(
        path, kind.write(found["predictions"], {found["title"]: found["counts"]} if "counts" in found else {})
    )
