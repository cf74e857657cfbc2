"""Pictures that have no labels: a folder with any archives in it, an archive, a table, arrays or one file.

The names of their folders, and a table's other columns, are never looked at.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import hosting
from ..errors import LabError
from ..words import one_line
from .formats.view import View
from .images import Dataset, Pixels
from .imports import library, opening, quota
from .imports.decoding import Decoder
from .imports.loose import gathered
from .imports.rows import Fetch, Listing
from .imports.source import Reading

PICTURES_AT_ONCE = 128


class Batch(NamedTuple):
    files: list[str]
    pixels: Pixels
    # Each pair is a file and the reason why it could not be read.
    skipped: list[tuple[str, str]]


class Pictures:
    def __init__(self, listing: Listing):
        if limits := hosting.visitors_limits():
            quota.check_count(limits, len(listing.rows))
            quota.check_unpacked(limits, listing.embedded_bytes)
        self._listing, self._owner = listing, hosting.visitor()
        self._decoders: dict[View, Decoder] = {}
        self.skipped = [(one_line(file), reason) for file, reason in listing.skipped]

    def __len__(self) -> int:
        return len(self._listing.rows)

    @property
    def notes(self) -> list[str]:
        """What had to be chosen for the pictures that have been read so far."""
        return [one_line(note) for decoder in self._decoders.values() for note in decoder.findings]

    def contents(self) -> Iterator[tuple[str, Fetch]]:
        return zip(map(one_line, self._listing.files), self._listing.fetch(range(len(self))), strict=True)

    def batches(self, side: int, view: View, places: Sequence[int] | None = None) -> Iterator[Batch]:
        """Decodes the pictures at these rising places, or all, a few at a time so that memory stays flat.

        `view` is that of the training images.
        """
        listing, places = self._listing, range(len(self)) if places is None else places
        decoder = self._decoders.setdefault(view, Decoder(listing, view, self._owner))
        decoded = zip(
            (one_line(listing.rows[one].file) for one in places), decoder.read(side, places), strict=True
        )
        while read := list(islice(decoded, PICTURES_AT_ONCE)):
            whole = [(file, pixels) for file, pixels in read if not isinstance(pixels, LabError)]
            yield Batch(
                [file for file, _ in whole],
                np.array([pixels for _, pixels in whole], np.uint8).reshape(-1, 3, side, side),
                [(file, one_line(str(reason))) for file, reason in read if isinstance(reason, LabError)],
            )


@contextmanager
def open_pictures(path: Path, *, is_upload: bool = False, encoding: str | None = None) -> Iterator[Pictures]:
    if not path.exists():
        raise LabError(f"There is no file or folder at “{path}”.")
    limits, reading = hosting.visitors_limits(), Reading.checked(encoding=encoding)
    with gathered(path, reading, confined=is_upload, limits=limits) as listing:
        yield Pictures(listing)


@contextmanager
def open_unlabelled(dataset: Dataset) -> Iterator[Pictures]:
    """The pictures that came with a data set, and have no class."""
    imported = dataset.imported
    if not (imported and imported.unlabelled and (entry := library.get(imported.folder.parent.name))):
        raise LabError(f"Every picture of {dataset.title} has a class.")
    with opening.tree_of(entry) as tree:
        yield Pictures(Listing(opening.listing_of(entry, tree).unlabelled))


def none_readable(skipped: Sequence[tuple[str, str]]) -> LabError:
    return LabError("None of the pictures can be read. The first is {}: {}".format(*skipped[0]))
