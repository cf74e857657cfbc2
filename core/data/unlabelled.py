"""Pictures that have no labels: a folder with any archives in it, an archive, a table, arrays or one file.

The names of their folders, and a table's other columns, are never looked at.
"""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from .. import hosting
from ..errors import LabError
from .images import Dataset
from .imports import columns, folders, library, opening, readers, tables
from .imports.decoding import Pictures
from .imports.files import Files
from .imports.named_files import Tree
from .imports.rows import Listing
from .imports.source import ARCHIVE_SUFFIXES, Reading, stem_of
from .imports.trees import open_tree
from .limits import TooLargeUnpacked, check_size

OTHER_ARCHIVES = (".7z", ".rar")
NOT_OPENED = "Archives inside archives, and .7z and .rar files, are not opened. Unpack it."


def list_pictures(tree: Tree, reading: Reading) -> Listing:
    """All the pictures among the files or, if there are none, those that their tables list or hold."""
    files = Files(tree, reading)
    if tree.pictures:
        listing, reason = (
            Listing([*map(tree.row, tree.pictures)]),
            "It lies beside picture files. Give it by itself.",
        )
        with suppress(LabError):
            listing.skipped += [(table, reason) for table in readers.hold_pictures(files)]
        return listing
    if not (found := readers.among(files)):
        raise folders.no_images()
    sheets = []
    for sheet in (sheet for table in found for sheet in readers.sheets(files, table)):
        # A table of one column can only be a list of pictures.
        heading = sheet.header[0] if len(sheet.header) == 1 else columns.of_sheet(sheet, reading).get("image")
        sheets += [replace(sheet, roles={"image": heading})] if heading else []
    if not sheets:
        raise LabError(f"{found[0]} needs a column “file” or “path” that names the pictures.")
    tables.check_length(sheets)
    listing = tables.listed(files, dict.fromkeys(sheets, ""))
    listing.rows = [*{row.file: row for row in listing.rows}.values()]
    return listing


@contextmanager
def open_pictures(path: Path, *, is_upload: bool = False, encoding: str | None = None) -> Iterator[Pictures]:
    """The pictures at a path, and in each archive of a folder, where they are named as in north.zip/1.png."""
    if not path.exists():
        raise LabError(f"There is no file or folder at “{path}”.")
    limits, reading = hosting.visitors_limits(), Reading.checked(encoding=encoding)
    trees, whole = list[Tree](), Listing()

    def opened(place: Path) -> Tree:
        tree = closing.enter_context(
            open_tree(place, confined=is_upload, encoding=reading.encoding, limits=limits)
        )
        trees.append(tree)
        if limits:
            check_size(0, sum(one.unpacked_bytes for one in trees), limits)
        return tree

    def add(tree: Tree, prefix: str) -> None:
        part = list_pictures(tree, reading)
        rows = [replace(row, file=prefix + row.file) for row in part.rows]
        whole.rows = whole.rows + rows if prefix else rows + whole.rows
        whole.skipped += [(prefix + file, reason) for file, reason in part.skipped]
        whole.embedded_bytes += part.embedded_bytes

    with ExitStack() as closing:
        for name in _archives_in(outer := opened(path)):
            try:
                if not path.is_dir() or name.lower().endswith(OTHER_ARCHIVES):
                    raise LabError(NOT_OPENED)
                if not _lies_unpacked(archive := opened(path / name), name, outer):
                    add(archive, f"{name}/")
                    whole.skipped += [(f"{name}/{inner}", NOT_OPENED) for inner in _archives_in(archive)]
            except TooLargeUnpacked:
                raise
            except LabError as error:
                whole.skipped.append((name, str(error)))
        try:
            add(outer, "")
        except LabError as error:
            found = readers.among(Files(outer))
            if not whole.rows and (found or not whole.skipped):
                raise
            if not whole.rows:
                raise LabError("No pictures can be read from {}: {}".format(*whole.skipped[0])) from None
            whole.skipped += [
                (table, str(error)) for table in found if table.lower().endswith(readers.SHARDED)
            ]
        check_size(len(whole.rows), whole.embedded_bytes, limits)
        yield Pictures(whole)


@contextmanager
def open_unlabelled(dataset: Dataset) -> Iterator[Pictures]:
    """The pictures that came with a data set, and have no class."""
    imported = dataset.imported
    if not (imported and imported.unlabelled and (entry := library.get(imported.folder.parent.name))):
        raise LabError(f"Every picture of {dataset.title} has a class.")
    with opening.tree_of(entry) as tree:
        rows = opening.listing_of(entry, tree).unlabelled
        check_size(len(rows), 0, hosting.visitors_limits())
        yield Pictures(Listing(rows))


def _archives_in(tree: Tree) -> list[str]:
    return [name for name in tree.names if name.lower().endswith(ARCHIVE_SUFFIXES + OTHER_ARCHIVES)]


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
