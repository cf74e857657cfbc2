"""Opens an entry of the library from its cache, which is made again whenever the files have changed."""

import hashlib
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ... import hosting
from ...errors import LabError
from ...paths import writing
from ...words import one_line
from .. import mapped
from ..images import Dataset
from ..limits import check_size
from . import cache, earlier, library, readers
from .files import Files
from .library import Entry
from .named_files import Tree
from .rows import Listing
from .source import ARCHIVE_SUFFIXES, Progress, stem_of
from .trees import open_tree


def open_entry(entry: Entry, progress: Progress) -> Dataset:
    with entry.lock():
        try:
            dataset = _up_to_date(entry, progress) if entry.location.exists() else _left_behind(entry)
        except LabError:
            if not _is_emptied(entry):
                raise
            dataset = _left_behind(entry)
    assert dataset.imported
    return replace(dataset, title=entry.title, imported=replace(dataset.imported, twin=_twin(entry)))


def can_be_read_again(entry: Entry) -> bool:
    """Whether every picture in the entry's cache is still among its files."""
    with suppress(LabError, OSError):
        if entry.is_copy or (_is_sealed(entry) and _cached(entry, _signature(entry))):
            return entry.location.exists()
        with tree_of(entry) as tree:
            rows = listing_of(entry, tree).rows
            present = {one_line(row.file) for row in rows if isinstance(row.key, int) or tree.find(row.key)}
        return bool(present) and present.issuperset(_cached_files(entry))
    return False


def _cached_files(entry: Entry) -> list[str]:
    caches = filter(None, map(cache.load, entry.caches))
    return [name for dataset in caches if dataset.imported for name in dataset.imported.files]


def _is_emptied(entry: Entry) -> bool:
    """Whether the cached pictures have gone and left their folder or table, as an unplugged drive's do."""
    if not (cached := _cached_files(entry)):
        return False
    with tree_of(entry) as tree:
        return not (
            any(map(tree.find, (*tree.pictures, *cached)))
            or readers.hold_pictures(Files(tree, entry.reading))
        )


def tree_of(entry: Entry) -> AbstractContextManager[Tree]:
    return open_tree(
        entry.location, confined=entry.is_copy, encoding=entry.reading.encoding, limits=entry.limits
    )


def _twin(entry: Entry) -> str:
    """The title of the entry that read the same files first, until the user renames this one."""
    if entry.is_copy or not re.search(r" \(\d+\)$", entry.title):
        return ""
    return next((one.title for one in library.entries() if one.path == entry.path and one.id != entry.id), "")


def _is_sealed(entry: Entry) -> bool:
    """An upload never changes, and an archive's size and time show a change, so neither need be listed."""
    path = entry.location
    return entry.is_copy or (path.name.lower().endswith((*ARCHIVE_SUFFIXES, ".npz")) and path.is_file())


def _signature(entry: Entry, stamps: bytes = b"") -> str:
    """It names the cache, and changes with the reading and the files. A sealed entry needs no `stamps`."""
    if entry.is_copy:
        stamps = b""
    elif _is_sealed(entry):
        stamps = repr(((status := entry.location.stat()).st_size, status.st_mtime_ns)).encode()
    reading = f"{cache.VERSION} {entry.version} {entry.reading.digest()}"
    return hashlib.sha256(reading.encode() + stamps).hexdigest()


def _up_to_date(entry: Entry, progress: Progress) -> Dataset:
    if _is_sealed(entry) and (dataset := _cached(entry, _signature(entry))):
        return dataset

    with tree_of(entry) as tree:
        listing = listing_of(entry, tree)
        signature = _signature(entry, _stamps(tree, listing))
        if dataset := _cached(entry, signature):
            return dataset
        folder = _free_folder(entry, signature)
        try:
            with writing(entry.folder):
                cache.build(listing, entry.reading.view, folder, progress, entry.owner)
        except BaseException:
            mapped.remove(folder)
            raise
    for outdated in set(entry.caches) - {folder}:
        if cache.fingerprint_in(outdated) == cache.fingerprint_in(folder):
            with suppress(OSError):  # Features take long to make, and hold for as long as the pixels do.
                (outdated / "features").rename(folder / "features")
        mapped.remove(outdated)
    return cache.load(folder) or _left_behind(entry)


def listing_of(entry: Entry, tree: Tree) -> Listing:
    listing = earlier.list_images(Files(tree, entry.reading, stem_of(entry.location), entry.version))
    check_size(len(listing.rows), listing.embedded_bytes, entry.limits)
    return listing


def _folders(entry: Entry, signature: str) -> list[Path]:
    return [*entry.folder.glob(f"cache-{signature[:16]}*")]


def _cached(entry: Entry, signature: str) -> Dataset | None:
    return next(filter(None, map(cache.load, _folders(entry, signature))), None)


def _free_folder(entry: Entry, signature: str) -> Path:
    """The usual name may be taken by a cleared or damaged cache whose pixels are still mapped."""
    for unusable in _folders(entry, signature):
        mapped.remove(unusable)
    names = (f"cache-{signature[:16]}" + (f"-{number}" if number else "") for number in count())
    return next(entry.folder / name for name in names if not (entry.folder / name).exists())


def _stamps(tree: Tree, listing: Listing) -> bytes:
    """A digest that changes when any picture or table in use does.

    It also refuses files that are too large in total, before any is decoded.
    """
    digest = hashlib.sha256(ascii((listing.skipped, listing.notes, len(listing.unlabelled))).encode())
    size = 0
    for name in (*listing.tables, *(row.key for row in listing.rows if isinstance(row.key, str))):
        stamp = tree.stamp(name)
        digest.update(ascii((name, stamp)).encode())
        check_size(0, size := size + stamp[0])
    return digest.digest()


def _left_behind(entry: Entry) -> Dataset:
    """The cache of files that have since been moved, or are on a disk that is not plugged in."""
    place = entry.location if hosting.visitor() == hosting.HOST else entry.location.name
    for folder in entry.caches:
        if (dataset := cache.load(folder)) and dataset.imported:
            note = f"The pictures of {place} are no longer there. These are as they were last read."
            return replace(dataset, imported=replace(dataset.imported, notes=(note, *dataset.imported.notes)))
    raise LabError(f"The files of {entry.title} are no longer at {place}. Put them back, or add them again.")
