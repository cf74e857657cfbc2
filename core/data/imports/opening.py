"""Opens an entry of the library from its cache, which is made again whenever the files have changed."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

from ... import hosting
from ...errors import LabError, Unusable, cannot_write
from ..images import Dataset
from ..limits import check_size
from . import cache, discover, quota
from .library import Entry
from .source import Listing, Progress
from .trees import Tree, open_tree


def open_entry(entry: Entry, progress: Progress) -> Dataset:
    with entry.lock():
        dataset = _up_to_date(entry, progress) if entry.location.exists() else _left_behind(entry)
    return replace(dataset, title=entry.title)


def check_entry(entry: Entry) -> None:
    """Raises Unusable if no way of reading the files could work, and nothing else. It decodes no image."""
    try:
        with open_tree(entry.location, confined=entry.is_copy) as tree:
            _list(entry, tree)
    except LabError as error:
        if isinstance(error, Unusable):
            raise


def _up_to_date(entry: Entry, progress: Progress) -> Dataset:
    path = entry.location
    # An upload never changes, and a zip's size and time show a change, so their files need not be listed.
    is_sealed = entry.is_copy or path.suffix.lower() == ".zip"
    signature = hashlib.sha256(f"{cache.VERSION} {entry.reading.digest()}".encode())
    if is_sealed:
        signature.update(
            b"" if entry.is_copy else repr((path.stat().st_size, path.stat().st_mtime_ns)).encode()
        )
        if dataset := cache.load(_folder(entry, signature.hexdigest())):
            return dataset

    with open_tree(path, confined=entry.is_copy) as tree:
        listing = _list(entry, tree)
        stamps = _stamps(tree, listing)
        signature.update(b"" if is_sealed else stamps)
        folder = _folder(entry, signature.hexdigest())
        if dataset := cache.load(folder):
            return dataset
        shutil.rmtree(folder, ignore_errors=True)
        try:
            cache.build(listing, folder, progress, entry.owner)
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise cannot_write(entry.folder, error) from None
            raise
    for outdated in set(entry.folder.glob("cache-*")) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    return cache.load(folder) or _left_behind(entry)


def _list(entry: Entry, tree: Tree) -> Listing:
    limits = hosting.limits() if entry.owner else None
    if limits:  # The size is checked first, because listing the images unpacks any table.
        quota.check_unpacked(limits, sum(tree.stamp(name)[0] for name in tree.names))
    listing = discover.list_images(tree, entry.reading, entry.location.stem)
    if limits:
        quota.check_count(limits, len(listing.files))
        quota.check_unpacked(limits, listing.embedded_bytes)
    return listing


def _folder(entry: Entry, signature: str) -> Path:
    return entry.folder / f"cache-{signature[:16]}"


def _stamps(tree: Tree, listing: Listing) -> bytes:
    """A digest that changes when any image or table in use does.

    It also refuses files that are too large in total, before any is decoded.
    """
    digest, size = hashlib.sha256(ascii(listing.skipped).encode()), 0
    tables = [name for name in tree.names if name.lower().endswith(discover.TABLE_SUFFIXES)]
    for name in tables if listing.is_embedded else (*tables, *listing.files):
        stamp = tree.stamp(name)
        digest.update(ascii((name, stamp)).encode())
        check_size(0, size := size + stamp[0])
    return digest.digest()


def _left_behind(entry: Entry) -> Dataset:
    """The cache of files that have since been moved, or are on a disk that is not plugged in."""
    place = entry.location if hosting.visitor() == hosting.HOST else entry.location.name
    for folder in entry.folder.glob("cache-*"):
        if (dataset := cache.load(folder)) and dataset.imported:
            note = f"{place} is no longer there. These are the images as they were last read."
            return replace(dataset, imported=replace(dataset.imported, notes=(note, *dataset.imported.notes)))
    raise LabError(f"The files of {entry.title} are no longer at {place}. Put them back, or add them again.")
