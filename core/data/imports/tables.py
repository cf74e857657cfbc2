"""Tables as a source of rows."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, islice

from ...errors import LabError
from ...words import listing as in_words
from ...words import such_as
from .. import limits
from . import columns, naming
from .files import Files
from .rows import Listing, Row
from .sheets import Sheet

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
    sites = dict(zip(sheets, sites_of(files, sheets), strict=True))
    sites = {columns.settled(one, files.reading, has_site=bool(site)): site for one, site in sites.items()}
    listing = listed(files, sites)
    for sheet, site in reversed(sites.items()):
        table = sheet.name if len(listing.tables) == 1 else f"{len(listing.tables)} tables"
        listing.origins |= {"label": f"the column that is marked in {table}"}
        listing.origins |= {"domain": "the name of its table"} if site else {}
        listing.origins |= {role: f"the column “{name}” of {table}" for role, name in sheet.roles.items()}
        if files.reading.seeks_groups and "group" in sheet.roles:
            listing.group_heading = sheet.roles["group"]
    listing.notes += _cautions(listing, [*sites])
    return listing


def check_length(sheets: Sequence[Sheet]) -> None:
    rows = chain.from_iterable(sheet.rows() for sheet in sheets)
    limits.check_size(sum(1 for _ in islice(rows, limits.MAX_IMAGES + 1)))


def listed(files: Files, sites: dict[Sheet, str]) -> Listing:
    """Each sheet has its roles settled, and comes with the site of its pictures if no column gives one."""
    listing = Listing(tables=[*dict.fromkeys(one for sheet in sites for one in (sheet.table, *sheet.joined))])
    first, rows_of, count = next(iter(sites)), defaultdict[str, list[Row]](list), 0
    for sheet, site in sites.items():
        holder = sheet.holders.get(sheet.roles["image"])
        listing.embedded_bytes += sheet.embedded_bytes if holder else 0
        places = {role: sheet.header.index(name) for role, name in sheet.roles.items()}
        marks = {sheet.header.index(name): label for name, label in sheet.marks.items()}
        for count, (number, cells) in enumerate(sheet.rows(), count + 1):  # noqa: B020
            said = {role: cells[place] for role, place in places.items()}
            path, domain = said["image"], said.get("domain", site or files.title)
            group = said.get("group", "")
            marked = [label for place, label in marks.items() if columns.is_marked(cells[place])]
            labels = marked or [said.get("label", "")]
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
            if len(labels) > 1:
                listing.skipped.append((row.file, f"{SEVERAL_MARKS}: {in_words(labels)}."))
            else:
                listing.rows.append(row)
                rows_of[sheet.table].append(row)
    if not count:
        raise LabError(f"{first.name} has a header, but no rows.")
    if not rows_of and not any(reason.startswith(SEVERAL_MARKS) for _, reason in listing.skipped):
        raise LabError(
            f"No row of {first.name} leads to a picture; the first names “{listing.skipped[0][0]}”. Check "
            f"the column of the picture{files.choice(' (--image-column)', '')}. Paths start from the table’s "
            "own folder, so to upload a table, zip it together with its pictures."
        )
    limits.check_size(0, listing.embedded_bytes)
    if not files.reading.table:
        _check_agreement(files, rows_of)
    return listing


def _check_agreement(files: Files, rows_of: dict[str, list[Row]]) -> None:
    """Tables may overlap. One must go if they mostly disagree, or if only some hold their pictures."""
    firsts, clashes = dict[str, tuple[str, Row]](), Counter[str]()
    for table, rows in rows_of.items():
        for row in rows:
            other, first = firsts.setdefault(row.file, (table, row))
            if other != table and (row.domain, row.label) != (first.domain, first.label):
                clashes.update((table, other))
    is_mixed = len({type(rows[0].key) for rows in rows_of.values()}) > 1
    if is_mixed or any(2 * count > len(rows_of[table]) for table, count in clashes.items()):
        tables = in_words(sorted(clashes or rows_of)[:10])
        cure = files.choice("Choose one (--table)", "Give only one")
        raise LabError(f"Several tables list the same pictures: {tables}. {cure}.")


def _cautions(listing: Listing, sheets: list[Sheet]) -> list[str]:
    notes = {}
    accented = sorted(name for name in listing.names("domain") | listing.names("label") if not name.isascii())
    for sheet in sheets:
        if sheet.roles.get("label") in sheet.of_boxes or sheet.heading("xmin", "bbox"):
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
        notes["marks"] = f"Marked as several classes, and left out: {such_as(several)}."
    return [*notes.values()]
