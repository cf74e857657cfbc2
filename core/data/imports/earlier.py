"""Lists a data set by the rules that it was added under, so that it keeps its counts."""

from contextlib import suppress

from ...errors import LabError
from . import columns, discover, in_use, readers
from .files import Files
from .rows import Listing
from .source import RULES_VERSION, USE_FOLDERS

FIRST_PICTURES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")
FIRST_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
OUTDATED = (
    "This data set keeps the pictures, sites and classes that it had, though its files would now be read "
    "otherwise. For that, choose “Read them this way” on the Data page, or delete it and add it again."
)


def list_images(files: Files) -> Listing:
    """A data set that its own rules could not read has no counts to keep, so the next rules are tried."""
    for version in range(files.version, RULES_VERSION):
        with suppress(LabError):
            old = Files(files.tree, files.reading, files.title, version)
            listing = _by_the_first_rules(old) if version == 1 else discover.listed(old, in_use.decide(old))
            if listing.rows:
                with suppress(LabError):
                    today = discover.list_images(files.tree, files.reading, files.title)
                    listing.notes += [OUTDATED] if _said(today) != _said(listing) else []
                return listing
    return discover.list_images(files.tree, files.reading, files.title)


def _said(listing: Listing) -> list[tuple[str, str, str]]:
    return [(row.file, row.domain, row.label) for row in listing.rows]


def _by_the_first_rules(files: Files) -> Listing:
    """The rules of version 1 know fewer kinds of file, and only the usual headings."""
    reading, sheets = files.reading, []
    tables = [name for name in readers.among(files) if name.lower().endswith(FIRST_TABLES)]
    if reading.table:
        tables = [] if reading.table == USE_FOLDERS else readers.named(files, reading.table)
        tables = tables if reading.table.lower().endswith(".parquet") else tables[:1]
    for table in tables:
        with suppress(LabError):
            sheets += readers.sheets(files, table)
    fitting = [
        sheet
        for sheet in sheets
        if {*columns.usual(sheet.header, reading.columns), *(["image"] if sheet.holders else [])}
        >= columns.USUAL_NAMES.keys()
    ]
    if not fitting and tables and (reading.table or reading.columns or len(files.folders.typical) < 2):
        raise LabError("No table has the usual columns.")
    listing = discover.listed(files, in_use.Tables(fitting))
    if not fitting:  # A table's files were always read whatever their extensions.
        reason = "This data set was added before SDA Lab read such files."
        listing.leave_out("" if file.lower().endswith(FIRST_PICTURES) else reason for file in listing.files)
    return listing
