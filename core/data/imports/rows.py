"""The images that the rows of some tables list."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...errors import LabError
from ...words import listing as in_words
from ..limits import check_size
from . import columns, groups, naming
from .columns import Places
from .paths import Finder
from .sheets import Sheet
from .source import Fetch, Listing, Reading


class Part(NamedTuple):
    """A sheet, its columns, and the names that its images take where it gives none."""

    sheet: Sheet
    places: Places
    domain: str
    label: str = ""

    @property
    def image_column(self) -> str:
        return self.sheet.header[self.places.of_roles["image"]]

    @property
    def is_embedded(self) -> bool:
        return self.sheet.embedded is not None and self.image_column in self.sheet.embedded.columns

    def entries(self) -> Iterator[tuple[int, str, str, list[str], str]]:
        """Each row's number, path, domain, labels and group."""
        places = self.places
        for number, row in self.sheet.rows():
            domain = places.cell(row, "domain") if "domain" in places.of_roles else self.domain
            labels = [self.label] if self.label else places.labels(row)
            path, group = places.cell(row, "image"), places.cell(row, "group")
            if "\n" in path + domain + labels[0] + (group if places.is_group_chosen else ""):
                raise LabError(
                    f"Row {number} of {self.sheet.name} has a line break in a name, or a quote that is never "
                    "closed."
                )
            yield number, path, domain, labels, group


def sites_of(sheets: Sequence[Sheet]) -> list[str]:
    folders = naming.sites_of([posixpath.dirname(sheet.table).split("/") for sheet in sheets])
    stems = naming.sites_of([[posixpath.splitext(sheet.name)[0], sheet.title] for sheet in sheets])
    return folders if any(folders) else naming.own_words(stems)


def read(finder: Finder, sheets: Sequence[Sheet], reading: Reading, title: str) -> Listing:
    check_size(sum(sheet.count() for sheet in sheets))  # Finding the columns may take a pass over the rows.
    parts = [
        Part(sheet, columns.require(sheet, reading, has_site=bool(site)), site or title)
        for sheet, site in zip(sheets, sites_of(sheets), strict=True)
    ]
    listing = of_parts(finder, parts, reading)
    grouped = [part for part in parts if "group" in part.places.of_roles]
    if reading.seeks_groups and grouped:
        groups.adopt(listing, grouped[0].sheet.header[grouped[0].places.of_roles["group"]])
    accented = [name for name in sorted({*listing.domains, *listing.labels}) if not name.isascii()]
    if accented and (sheet := next((one for one in sheets if one.assumed_encoding), None)):
        listing.notes.append(
            f"{sheet.name} is not Unicode, and is read as {sheet.assumed_encoding} text, which gives names "
            f"such as “{accented[0]}”. If that is wrong, choose its encoding (--encoding)."
        )
    return listing


def of_parts(finder: Finder, parts: Sequence[Part], reading: Reading) -> Listing:
    tables = list(dict.fromkeys(part.sheet.table for part in parts))
    if len({part.is_embedded for part in parts}) > 1:
        raise _several(tables)
    listing = _embedded(parts, reading) if parts[0].is_embedded else _by_path(finder, parts, reading)
    if not (listing.files or listing.skipped):
        raise LabError(f"{parts[0].sheet.name} has a header, but no rows.")
    listing.tables = tables
    return listing


def _several(tables: Sequence[str]) -> LabError:
    return LabError(f"Several tables list the same images: {in_words(tables[:10])}. Choose one (--table).")


def _add(listing: Listing, file: str, path: str, names: tuple[str, list[str], str], reading: Reading) -> bool:
    domain, labels, group = names
    if len(labels) > 1:
        listing.skipped.append((file, f"It is marked as several classes: {in_words(labels)}."))
        return False
    return listing.add(file, *naming.with_parts(path, (domain, labels[0], group), reading))


def _by_path(finder: Finder, parts: Sequence[Part], reading: Reading) -> Listing:
    listing, is_any_found = Listing.of_files(finder.tree.read), False
    listed: dict[str, tuple[str, int]] = {}
    sizes: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    for part in parts:
        table = part.sheet.table
        for number, path, domain, labels, group in part.entries():
            name = finder.find(table, number, path, domain)
            is_any_found |= name is not None
            sizes[table] += 1
            if name is None:
                reason = "There is no such file within reach of the table." if path else "It has no path."
                listing.skipped.append((path or f"row {number}", reason))
            elif name in listed:
                other, earlier = listed[name]
                shared.update([table, other] if other != table else [])
                where = "" if other == table else f" of {other}"
                listing.skipped.append((name, f"Row {number} lists it again, after row {earlier}{where}."))
            elif _add(listing, name, name, (domain, labels, group), reading):
                listed[name] = table, number
    if not reading.table and any(2 * count > sizes[table] for table, count in shared.items()):
        raise _several(sorted(shared))
    if listing.skipped and not is_any_found:
        raise LabError(
            f"No row of {parts[0].sheet.name} leads to an image; the first names "
            f"“{listing.skipped[0][0]}”. Check the image column (--image-column). Paths start from the "
            "table’s own folder, so to upload a table, zip it together with its images."
        )
    return listing


def _embedded(parts: Sequence[Part], reading: Reading) -> Listing:
    origins: list[tuple[Part, int]] = []

    def fetch(places: Sequence[int]) -> Iterator[Fetch]:
        for part, rows in groupby((origins[place] for place in places), lambda origin: origin[0]):
            assert part.sheet.embedded
            yield from part.sheet.embedded.fetch(part.image_column, [number for _, number in rows])

    listing, count = Listing(fetch, is_embedded=True), 0
    listing.embedded_bytes = sum(part.sheet.embedded.unpacked_bytes for part in parts if part.sheet.embedded)
    check_size(0, listing.embedded_bytes)
    for part in parts:
        for number, path, domain, labels, group in part.entries():
            count += 1
            file = f"{path} (row {count})" if path else f"row {count}"
            if _add(listing, file, path, (domain, labels, group), reading):
                origins.append((part, number))
    return listing
