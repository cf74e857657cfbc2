"""Images from a table of paths."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice

from ...errors import LabError
from .source import Listing
from .trees import Tree

# A row's number, and its path, domain, label and group.
Row = tuple[int, str, str, str, str]

TRIED_PATHS = 50


def read(tree: Tree, table: str, rows: Iterable[Row]) -> Listing:
    rows, folder = iter(rows), posixpath.dirname(table)
    first = list(islice(rows, TRIED_PATHS))
    if not first:
        raise LabError(f"{posixpath.basename(table)} has a header, but no rows.")
    # A table from another computer starts its paths with folders that are not here.
    foreign = Counter(count for row in first if (count := _foreign_levels(tree, folder, row[1])))
    dropped = [0, *(count for count, seen in foreign.most_common(1) if 2 * seen > len(first))]

    listing = Listing(lambda places: (partial(tree.read, listing.files[place]) for place in places))
    listed: dict[str, int] = {}
    for number, path, *names in (row for part in (first, rows) for row in part):
        tried = (tree.find(_within(folder, path, count)) for count in dropped if path)
        if not (name := next(filter(None, tried), None)):
            reason = "There is no such file within reach of the table." if path else "It has no path."
            listing.skipped.append((path or f"row {number}", reason))
        elif name in listed:
            listing.skipped.append((name, f"Row {number} lists it again, after row {listed[name]}."))
        elif listing.add(name, *names):
            listed[name] = number
    if not listing.files:
        file, reason = listing.skipped[0]
        raise LabError(
            f"No row of {posixpath.basename(table)} leads to an image. The first is “{file}”: {reason} "
            "Paths start from the table’s own folder. To upload a table, zip it together with its images."
        )
    return listing


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path.strip('"'))  # Windows' "Copy as path" adds quotes


def _within(folder: str, path: str, dropped: int) -> str:
    return posixpath.normpath(posixpath.join(folder, "/".join(_parts(path)[dropped:])))


def _foreign_levels(tree: Tree, folder: str, path: str) -> int | None:
    return next(
        (count for count in range(len(_parts(path))) if tree.find(_within(folder, path, count))), None
    )
