"""Tables as a source of rows."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from ...errors import LabError
from ...words import counted
from ...words import listing as in_words
from .. import limits
from . import columns, naming
from .columns import Places
from .files import Files
from .rows import Listing, Row
from .sheets import Sheet
from .source import NAMING_ROLES

SEVERAL_MARKS = "It is marked as several classes"


def sites_of(files: Files, sheets: Sequence[Sheet]) -> list[str]:
    """The site that each sheet's folder, file or title names, if they differ by more than their half."""
    folders = files.without_halves([posixpath.dirname(sheet.table) for sheet in sheets])
    stems = files.without_halves([posixpath.splitext(sheet.name)[0] for sheet in sheets])
    by_folder = naming.sites_of([folders[posixpath.dirname(sheet.table)].split("/") for sheet in sheets])
    by_name = naming.sites_of([[stems[posixpath.splitext(sheet.name)[0]], sheet.title] for sheet in sheets])
    return by_folder if any(by_folder) else naming.own_words(by_name)


def read(files: Files, sheets: Sequence[Sheet]) -> Listing:
    check_length(sheets)
    parts = [
        (sheet, columns.require(sheet, files.reading, has_site=bool(site)), site)
        for sheet, site in zip(sheets, sites_of(files, sheets), strict=True)
    ]
    listing = of_parts(files, parts)
    for sheet, places, site in reversed(parts):
        headings = {role: sheet.header[place] for role, place in places.of_roles.items()}
        table = sheet.name if len(listing.tables) == 1 else f"{len(listing.tables)} tables"
        listing.origins |= {"label": f"the column that is marked in {table}"}
        listing.origins |= {"domain": "the name of its table"} if site else {}
        listing.origins |= {role: f"the column “{name}” of {table}" for role, name in headings.items()}
        if files.reading.seeks_groups and "group" in headings:
            listing.group_heading = headings["group"]
    listing.notes += _cautions(listing, parts)
    return listing


def check_length(sheets: Sequence[Sheet]) -> None:
    rows = chain.from_iterable(sheet.rows() for sheet in sheets)
    limits.check_size(sum(1 for _ in islice(rows, limits.MAX_IMAGES + 1)))


def of_parts(files: Files, parts: Sequence[tuple[Sheet, Places, str]]) -> Listing:
    """Each part is a sheet, its columns, and the site that its pictures take if it has no column for that."""
    first = parts[0][0]
    listing = Listing(
        tables=[*dict.fromkeys(one for sheet, *_ in parts for one in (sheet.table, *sheet.joined))]
    )
    rows_of, count, is_any_found = dict[str, list[Row]](), 0, False
    for sheet, places, site in parts:
        holder = sheet.holders.get(sheet.header[places.of_roles["image"]])
        listing.embedded_bytes += sheet.embedded_bytes if holder else 0
        for count, (number, cells) in enumerate(sheet.rows(), count + 1):  # noqa: B020
            path, labels, group = (
                places.cell(cells, "image"),
                places.labels(cells),
                places.cell(cells, "group"),
            )
            domain = places.cell(cells, "domain") if "domain" in places.of_roles else site or files.title
            if "\n" in path + domain + labels[0] + (group if "group" in files.reading.columns else ""):
                raise LabError(
                    f"Row {number} of {sheet.name} has a line break in a name, or a quote that is never "
                    "closed."
                )
            if holder:
                file = f"{path} (row {count})" if path else f"row {count}"
                row = Row(file, holder, number, domain, labels[0], group, path)
            elif name := files.find(sheet.table, number, path, domain):
                row = files.tree.row(name, domain, labels[0], group)
            else:
                reason = "There is no such file within reach of the table." if path else "It has no path."
                listing.skipped.append((path or f"row {number}", reason))
                continue
            is_any_found = True
            if len(labels) > 1:
                listing.skipped.append((row.file, f"{SEVERAL_MARKS}: {in_words(labels)}."))
            else:
                listing.rows.append(row)
                rows_of.setdefault(sheet.table, []).append(row)
    if not count:
        raise LabError(f"{first.name} has a header, but no rows.")
    if not is_any_found:
        raise LabError(
            f"No row of {first.name} leads to a picture; the first names “{listing.skipped[0][0]}”. Check "
            "the column of the picture (--image-column). Paths start from the table’s own folder, so to "
            "upload a table, zip it together with its pictures."
        )
    limits.check_size(0, listing.embedded_bytes)
    if not files.reading.table:
        _check_agreement(rows_of)
    return listing


def _check_agreement(rows_of: dict[str, list[Row]]) -> None:
    """Tables may overlap. One must go if they mostly disagree, or if only some hold their pictures."""
    firsts, clashes = dict[str, tuple[str, Row]](), Counter[str]()
    for table, rows in rows_of.items():
        for row in rows:
            other, first = firsts.setdefault(row.file, (table, row))
            if other != table and any(
                getattr(row, role) != getattr(first, role) for role in NAMING_ROLES[:2]
            ):
                clashes.update((table, other))
    is_mixed = len({type(rows[0].key) for rows in rows_of.values()}) > 1
    if is_mixed or any(2 * count > len(rows_of[table]) for table, count in clashes.items()):
        tables = in_words(sorted(clashes or rows_of)[:10])
        raise LabError(f"Several tables list the same pictures: {tables}. Choose one (--table).")


def _cautions(listing: Listing, parts: Sequence[tuple[Sheet, Places, str]]) -> list[str]:
    notes = {}
    accented = sorted(name for name in listing.names("domain") | listing.names("label") if not name.isascii())
    for sheet, places, _ in parts:
        label = sheet.header[places.of_roles["label"]] if "label" in places.of_roles else None
        if label in sheet.of_boxes or sheet.heading("xmin", "bbox"):
            notes["boxes"] = (
                f"{sheet.name} gives the classes of boxes or outlines. A picture whose boxes are all of one "
                "class is given that class, and is used whole. One with boxes of several classes is left out."
            )
        if accented and sheet.assumed_encoding:
            notes["encoding"] = (
                f"{sheet.name} is not Unicode, and is read as {sheet.assumed_encoding} text, which gives "
                f"names such as “{accented[0]}”. If that is wrong, choose its encoding (--encoding)."
            )
    if several := [file for file, reason in listing.skipped if reason.startswith(SEVERAL_MARKS)]:
        notes["marks"] = (
            f"Marked as several classes, and left out: {counted(len(several), 'picture')}, such as "
            f"{several[0]}."
        )
    return [*notes.values()]
