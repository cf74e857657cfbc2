"""Pictures that need no site and no class, such as those that a model is asked about."""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...errors import LabError, Unusable
from ...hosting import Limits
from ..limits import check_size
from . import columns, folders, quota, readers, tables
from .files import Files
from .named_files import Tree
from .rows import Listing
from .source import ARCHIVE_SUFFIXES, Reading, stem_of
from .trees import open_tree

OTHER_ARCHIVES = (".7z", ".rar")
NOT_OPENED = "Archives inside archives, and .7z and .rar files, are not opened. Unpack it."


def list_pictures(tree: Tree, reading: Reading | None = None) -> Listing:
    """All the pictures among the files or, if there are none, those that their tables list or hold."""
    files = Files(tree, reading or Reading())
    if tree.pictures:
        listing = Listing([*map(tree.row, tree.pictures)])
        with suppress(LabError):
            listing.skipped += [
                (one, "It lies beside picture files. Give it by itself.")
                for one in readers.hold_pictures(files)
            ]
        return listing
    parts = [
        (sheet, columns.Places({"image": places["image"]}, {}), "")
        for table in readers.among(files)
        for sheet in readers.sheets(files, table)
        # A table of one column can only be a list of pictures.
        if "image"
        in (places := {"image": 0} if len(sheet.header) == 1 else columns.of_sheet(sheet, files.reading))
    ]
    if not parts:
        for table in readers.among(files):
            raise LabError(f"{table} needs a column “file” or “path” that names the pictures.")
        raise folders.no_images()
    tables.check_length([sheet for sheet, *_ in parts])
    listing = tables.of_parts(files, parts)
    listing.rows = [*{row.file: row for row in listing.rows}.values()]
    return listing


def check_any(tree: Tree) -> None:
    """Refuses files that neither are pictures nor hold any."""
    if not (tree.pictures or readers.hold_pictures(Files(tree))):
        is_table = readers.among(Files(tree))
        raise (
            Unusable("A table needs its pictures beside it. Zip them together.")
            if is_table
            else folders.no_images()
        )


@contextmanager
def gathered(path: Path, reading: Reading, *, confined: bool, limits: Limits | None) -> Iterator[Listing]:
    """The pictures at a path, and in each archive of a folder, where they are named as in north.zip/1.png."""
    with ExitStack() as closing:
        trees, whole = list[Tree](), Listing()

        def opened(place: Path) -> Tree:
            opening = open_tree(place, confined=confined, encoding=reading.encoding, limits=limits)
            trees.append(closing.enter_context(opening))
            if limits:
                quota.check_unpacked(limits, sum(tree.unpacked_bytes for tree in trees))
            return trees[-1]

        def add(tree: Tree, prefix: str) -> None:
            part = list_pictures(tree, reading)
            rows = [replace(row, file=prefix + row.file) for row in part.rows]
            whole.rows = whole.rows + rows if prefix else rows + whole.rows
            whole.skipped += [(prefix + file, reason) for file, reason in part.skipped]
            whole.embedded_bytes += part.embedded_bytes

        for name in _archives_in(outer := opened(path)):
            try:
                if not path.is_dir() or name.lower().endswith(OTHER_ARCHIVES):
                    raise LabError(NOT_OPENED)
                if not _lies_unpacked(archive := opened(path / name), name, outer):
                    add(archive, f"{name}/")
                    whole.skipped += [(f"{name}/{inner}", NOT_OPENED) for inner in _archives_in(archive)]
            except quota.TooLargeUnpacked:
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
        check_size(len(whole.rows))
        yield whole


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
