"""Tables that people edit: CSV and its kin, lists of a path and a number, and workbooks."""

import csv
import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from charset_normalizer import from_bytes
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ....errors import LabError
from ....words import one_line
from ... import limits
from ...decode import SUFFIXES
from .. import columns
from ..files import Files
from ..named_files import is_picture
from ..sheets import TOP_ROWS, Rows, Sheet, as_text
from ..source import ENCODINGS

SEPARATORS = ",;\t|"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# In a line of a list, spaces follow the path, which may have spaces of its own.
LISTED = re.compile(rf"(?im)^ *(\S.*?(?:{'|'.join(map(re.escape, SUFFIXES))}))\"? +([^\s,;|].*)")
_PIECE_BYTES = 2**22

RawRows = Callable[[], Iterator[list[str]]]
# An option pairs how well one way of cutting a file into cells fits with the sheet that it gives.
Option = tuple[tuple[int, int], Sheet]


def read(files: Files, name: str) -> list[Sheet]:
    return _of_workbook(files, name) if name.lower().endswith(WORKBOOKS) else [_of_text(files, name)]


def text_of(files: Files, name: str) -> tuple[str, str]:
    """The text, and the name of its encoding if that had to be assumed."""
    encoding = ENCODINGS[files.reading.encoding or "western"]
    content, allowed = files.tree.read(name, limits.MAX_TABLE_BYTES), ["utf_8", "utf_16", encoding.of_tables]
    # With no threshold, every encoding that can decode the bytes is given, however unlike prose they are.
    found = from_bytes(content, threshold=float("inf"), cp_isolation=allowed, preemptive_behaviour=False)
    text = min(found, key=lambda one: not one.encoding.startswith("utf"), default=None)
    # UTF-16 without its mark passes for UTF-8, with a NUL after every letter.
    if text is None or str(text)[:20].count("\0") > 3:
        choice = files.choice("Choose its encoding (--encoding), or save", "Save")
        error = LabError(
            f"{posixpath.basename(name)} is neither Unicode nor {encoding.title} text. {choice} it as "
            "“CSV UTF-8” or as an Excel workbook."
        )
        if not files.title:
            error.add_note("Or name its encoding with --encoding.")
        raise error
    return str(text), "" if text.encoding.startswith("utf") or files.reading.encoding else encoding.title


def lines(text: str) -> Iterator[str]:
    """A StringIO would copy the whole text before it gave the first line."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _of_text(files: Files, name: str) -> Sheet:
    text, assumed = text_of(files, name)
    cuts: list[RawRows] = [partial(_text_rows, text, separator) for separator in SEPARATORS]
    if files.is_current and any(LISTED.match(line[:1000]) for line in islice(lines(text), TOP_ROWS)):
        cuts.append(partial(_list_rows, text))
    options = [option for cut in cuts if (option := _with_header(files, name, cut))]
    return replace(_best(name, options), assumed_encoding=assumed)


def _of_workbook(files: Files, name: str) -> list[Sheet]:
    """Gives each visible sheet that lists pictures or, if none does, the one that comes nearest."""
    content = files.tree.read(name, limits.MAX_TABLE_BYTES)
    # Inside this block, the tree turns any failure into a sentence that names the file.
    with files.tree.open(name):
        _check_length(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [one.name for one in workbook.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        sheets = [workbook.get_sheet_by_name(title) for title in shown]
    options = [
        (option[0], replace(option[1], title=sheet.name))
        for sheet in sheets
        if sheet.height and (option := _with_header(files, name, partial(_sheet_rows, sheet)))
    ]
    return [sheet for _, sheet in options if columns.suffice(sheet, files.reading)] or [_best(name, options)]


def _text_rows(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield [cell.strip() for cell in row]
    except csv.Error:
        raise LabError(f"A quote before line {reader.line_num} of the table is never closed.") from None


def _list_rows(text: str) -> Iterator[list[str]]:
    for line in (line.strip().strip('"') for line in lines(text)):
        if listed := LISTED.match(line):
            yield [listed[1], *(listed[2].split() if re.fullmatch(r"[\d\s.-]+", listed[2]) else [listed[2]])]
        else:
            yield [line] if is_picture(line) else line.split()


def _sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    return (list(map(as_text, row)) for row in sheet.iter_rows())


def _check_length(workbook: bytes) -> None:
    """Counts the rows of an .xlsx that end in a value, which is ten times as quick as loading them."""
    if not zipfile.is_zipfile(io.BytesIO(workbook)):
        return
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        for part in archive.infolist():
            if part.filename.startswith("xl/worksheets/") and part.file_size > 30 * limits.MAX_IMAGES:
                limits.check_size(0, part.file_size)
                with archive.open(part) as file:
                    rows = -TOP_ROWS
                    while piece := file.read(_PIECE_BYTES):
                        rows += piece.count(b"</v></c></row>") + piece.count(b"</is></c></row>")
                        limits.check_size(rows)


def _best(name: str, options: list[Option]) -> Sheet:
    if not options:
        raise LabError(f"{posixpath.basename(name)} is empty.")
    return max(options, key=lambda option: option[0])[1]


def _with_header(files: Files, name: str, raw_rows: RawRows) -> Option | None:
    """Finds the header, and gives how well it fits together with the table below it.

    The header is the first row with the most known column names. Among rows that tie, one with the usual
    number of cells wins.
    """
    top = list(islice(raw_rows(), TOP_ROWS))
    widths = Counter(sum(map(bool, row)) for row in top if any(row))
    if not widths:
        return None
    usual = max(widths, key=lambda width: (widths[width], width))
    fits = [(len(columns.found(row, files.reading.columns)), min(sum(map(bool, row)), usual)) for row in top]
    place = fits.index(max(fits))

    def picture_in(row: list[str]) -> int | None:
        is_id = not fits[place][0] and any(row[:1]) and files.matches(name, row[0])
        return next((column for column, cell in enumerate(row) if is_picture(cell)), 0 if is_id else None)

    if not files.is_current or (column := picture_in(top[place])) is None:
        header = [one_line(cell) for cell in top[place]]
        return fits[place], Sheet(name, header, partial(_filled, raw_rows, place + 1, top[place]))
    # The likeliest header names a picture, so there is none.
    start = next(start for start, row in enumerate(top) if picture_in(row) is not None)
    filled = sorted({column for row in top[start:] for column, cell in enumerate(row) if cell})
    header = [f"column {one + 1}" if one in filled else "" for one in range(filled[-1] + 1)]
    image, others = header[column], [header[one] for one in filled if one != column]
    sheet = Sheet(name, header, partial(_filled, raw_rows, start, header), roles={"image": image})
    return fits[place], sheet.as_export(image=image, label=others[0]) if len(others) == 1 else sheet


def _filled(raw_rows: RawRows, start: int, header: list[str]) -> Rows:
    for number, row in enumerate(islice(raw_rows(), start, None), start + 1):
        if not any(row) or row == header:  # Tables that were pasted together repeat their header.
            continue
        if any(row[len(header) :]):
            raise LabError(
                f"Row {number} of the table has more cells than its header. "
                "A name that holds the separator needs quotes around it."
            )
        yield number, (row + [""] * len(header))[: len(header)]
