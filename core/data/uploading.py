"""Takes an upload in. One that fails is kept only if another way of reading it might help."""

from collections.abc import Iterable
from typing import IO

from ..errors import LabError, Unusable
from .imports import folders, library, opening, patients, readers
from .imports.files import Files
from .imports.source import Progress
from .worlds import saved


def accept(files: Iterable[tuple[str, IO[bytes]]], progress: Progress) -> library.Entry:
    if (entry := library.add_upload(files, _prepared)).is_world:
        return entry
    try:
        opening.open_entry(entry, progress)
    except Unusable:
        library.delete(entry)
        raise
    except LabError:
        pass  # The page opens the entry next, and shows the error beside the choices that may cure it.
    return entry


def _prepared(entry: library.Entry) -> library.Entry:
    """Takes patients' fields out of the files. It refuses a bad world, and an upload with no picture."""
    if entry.is_world:
        saved.read(entry)
        return entry
    with opening.tree_of(entry) as tree:
        if not (tree.pictures or readers.hold_pictures(Files(tree))):
            lone_table = Unusable("A table needs its pictures beside it. Zip them together.")
            raise lone_table if readers.among(Files(tree)) else folders.no_images()
        cleaned = patients.remove_from(tree, entry.location)
    if cleaned == entry.location:
        return entry
    entry.location.unlink()
    return entry.but(path=cleaned.relative_to(entry.folder).as_posix())
