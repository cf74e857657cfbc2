"""The pictures at a path as one listing: those that lie there, and those in each archive of a folder."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from ...errors import LabError
from ...hosting import Limits
from ..limits import check_size
from . import loose, quota, table_files
from .named_files import Tree
from .source import ARCHIVE_SUFFIXES, Fetch, Listing, Reading, stem_of
from .trees import open_tree

OTHER_ARCHIVES = (".7z", ".rar")
NOT_OPENED = "Archives inside archives, and .7z and .rar files, are not opened. Unpack it."


@contextmanager
def gathered(path: Path, reading: Reading, *, confined: bool, limits: Limits | None) -> Iterator[Listing]:
    """A picture in a folder's archive is named as if the archive were a folder, as in north.zip/1.png."""
    with ExitStack() as closing:
        sizes: list[int] = []

        def opened(place: Path) -> Tree:
            opening = open_tree(place, confined=confined, encoding=reading.encoding, limits=limits)
            tree = closing.enter_context(opening)
            if limits:
                sizes.append(_unpacked_bytes(tree))
                quota.check_unpacked(limits, sum(sizes))
            return tree

        outer, parts, skipped = opened(path), dict[str, Listing](), []
        for name in _archives_in(outer):
            if not path.is_dir() or name.lower().endswith(OTHER_ARCHIVES):
                skipped.append((name, NOT_OPENED))
                continue
            try:
                if not _lies_unpacked(archive := opened(path / name), name, outer):
                    parts[f"{name}/"] = loose.list_pictures(archive, reading)
                    skipped += [(f"{name}/{inner}", NOT_OPENED) for inner in _archives_in(archive)]
            except quota.TooLargeUnpacked:
                raise
            except LabError as error:
                skipped.append((name, str(error)))
        try:
            parts = {"": loose.list_pictures(outer, reading), **parts}
        except LabError as error:
            tables = table_files.among(outer)
            if not parts and (tables or not skipped):
                raise
            if not parts:
                raise LabError("No pictures can be read from {}: {}".format(*skipped[0])) from None
            skipped += [
                (table, str(error)) for table in tables if table.lower().endswith(table_files.SHARDED)
            ]
        listing = _joined(parts)
        listing.skipped += skipped
        yield listing


def _archives_in(tree: Tree) -> list[str]:
    return [name for name in tree.names if name.lower().endswith(ARCHIVE_SUFFIXES + OTHER_ARCHIVES)]


def _unpacked_bytes(tree: Tree) -> int:
    return sum(tree.stamp(name)[0] for name in tree.names)


def _lies_unpacked(archive: Tree, name: str, folder: Tree) -> bool:
    """Whether all its pictures also lie beside it, so that reading it would count each of them twice."""

    def has_copy(picture: str, start: str) -> bool:
        with suppress(LabError):
            copy = folder.find(posixpath.join(start, picture))
            return copy is not None and folder.read(copy) == archive.read(picture)
        return False

    beside = posixpath.dirname(name)
    return bool(archive.pictures) and any(
        all(has_copy(picture, start) for picture in archive.pictures)
        for start in (beside, posixpath.join(beside, stem_of(PurePosixPath(name))))
    )


def _joined(parts: dict[str, Listing]) -> Listing:
    """The keys are put before the names of their listings' files."""

    def fetch(places: Sequence[int]) -> Iterator[Fetch]:
        start = 0
        for part in parts.values():
            own = places[bisect_left(places, start) : bisect_left(places, start + len(part.files))]
            yield from part.fetch([place - start for place in own])
            start += len(part.files)

    whole = Listing(fetch)
    for prefix, part in parts.items():
        whole.files += [prefix + file for file in part.files]
        whole.skipped += [(prefix + file, reason) for file, reason in part.skipped]
        whole.embedded_bytes += part.embedded_bytes
    check_size(len(whole.files))
    return whole
