"""Images from a table of paths."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from ...errors import LabError
from .source import Listing
from .trees import Tree

# A row holds its number, and then its path, domain, label and group.
Row = tuple[int, str, str, str, str]


def read(tree: Tree, table: str, rows: Iterable[Row]) -> Listing:
    folder, found = posixpath.dirname(table), False
    listing = Listing(lambda places: (partial(tree.read, listing.files[place]) for place in places))
    listed: dict[str, int] = {}
    for number, path, *names in rows:
        name = next(filter(None, map(tree.find, _meanings(folder, path))), None)
        found |= name is not None
        if name is None:
            reason = "There is no such file within reach of the table." if path else "It has no path."
            listing.skipped.append((path or f"row {number}", reason))
        elif name in listed:
            listing.skipped.append((name, f"Row {number} lists it again, after row {listed[name]}."))
        elif listing.add(name, *names):
            listed[name] = number
    if not (listing.files or listing.skipped):
        raise LabError(f"{posixpath.basename(table)} has a header, but no rows.")
    if not found:
        raise LabError(
            f"No row of {posixpath.basename(table)} leads to an image; the first names "
            f"“{listing.skipped[0][0]}”. Check the image column (--image-column). Paths start from the "
            "table’s own folder, so to upload a table, zip it together with its images."
        )
    return listing


def _meanings(folder: str, path: str) -> Iterator[str]:
    """The files that a table may mean by `path`, the likeliest first."""
    parts = re.split(r"[/\\]", path.strip('"'))  # Windows' "Copy as path" adds quotes.
    is_absolute = not parts[0] or parts[0].endswith(":")
    # Leading folders are dropped one by one, because they may exist only on the computer that made the table.
    # A relative path keeps its last folder, because a bare file name could match the wrong image.
    for dropped in range(len(parts) if is_absolute else max(len(parts) - 1, 1)):
        for start in dict.fromkeys([folder, posixpath.dirname(folder)]):
            yield posixpath.normpath(posixpath.join(start, "/".join(parts[dropped:])))
