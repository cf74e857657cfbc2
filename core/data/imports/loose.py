"""Pictures that need no domain and no label, such as those that a model is asked about."""

from contextlib import suppress

from ...errors import LabError, Unusable
from ..limits import check_size
from . import columns, folders, rows, table_files
from .named_files import Tree
from .paths import NameFinder
from .source import Listing, Reading

# A listing needs these names, and they mean nothing here.
NO_NAME = "?"


def list_pictures(tree: Tree, reading: Reading | None = None) -> Listing:
    """All the pictures among the files or, if there are none, those that their tables list or hold."""
    reading = reading or Reading()
    if tree.pictures:
        listing = Listing.of_files(tree.read)
        for name in tree.pictures:
            listing.add(name, NO_NAME, NO_NAME)
        for table in tree.names:
            with suppress(LabError):
                if table.lower().endswith(table_files.SHARDED) and _holds_images(tree, table):
                    listing.skipped.append((table, "It lies beside picture files. Give it by itself."))
    else:
        tables = table_files.among(tree)
        parts = [
            rows.Part(sheet, columns.Places({"image": places["image"]}, {}), NO_NAME, NO_NAME)
            for table in tables
            for sheet in table_files.sheets(tree, table, reading)
            # A table of one column can only be a list of pictures.
            if "image"
            in (places := {"image": 0} if len(sheet.header) == 1 else columns.of_sheet(sheet, reading))
        ]
        if not parts:
            if tables:
                raise LabError(f"{tables[0]} needs a column “file” or “path” that names the pictures.")
            raise folders.no_images()
        check_size(sum(part.sheet.count() for part in parts))
        listing = rows.of_parts(NameFinder(tree, reading.image_folder), parts, reading)
    listing.notes += tree.notes
    return listing


def _holds_images(tree: Tree, table: str) -> bool:
    return any(sheet.embedded for sheet in table_files.sheets(tree, table, Reading()))


def check_any(tree: Tree) -> None:
    """Refuses files that neither are images nor hold any."""
    if tree.pictures:
        return
    tables = table_files.among(tree)
    if not any(_holds_images(tree, table) for table in tables):
        raise (
            Unusable("A table needs its images beside it. Zip them together.")
            if tables
            else folders.no_images()
        )
