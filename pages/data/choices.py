"""What the page can offer for reading some files another way."""

from contextlib import suppress
from dataclasses import dataclass, field

from ...core.data.imports import columns, readers
from ...core.data.imports.files import Files
from ...core.data.imports.folders import Folders
from ...core.data.imports.in_use import decide
from ...core.data.imports.levels import Levels
from ...core.data.imports.named_files import Tree
from ...core.data.imports.source import Reading
from ...core.errors import LabError

EXAMPLES = 400


@dataclass
class Choices:
    tables: list[str] = field(default_factory=list)
    # No table is in use if the folders are.
    in_use: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    # Each role maps to the name of its column.
    columns: dict[str, str] = field(default_factory=dict)
    # These are the columns of a table that has one for each class.
    marked: list[str] = field(default_factory=list)
    # This column gives the groups unless the user says otherwise.
    likely_group: str | None = None
    levels: Levels = ()
    # An export needs no column for the site.
    is_export: bool = False
    # These pictures are spread evenly over all.
    examples: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


def choices(tree: Tree, reading: Reading) -> Choices:
    """It never raises, because it is needed most when reading fails."""
    found, files = Choices(), Files(tree, reading)
    with suppress(LabError):
        found.tables, pictures = readers.among(files), tree.pictures_within_reach
        found.examples = pictures[:: len(pictures) // EXAMPLES + 1]
        found.folders = sorted({folder for name in found.examples for folder in name.split("/")[:-1]})
        found.levels = Folders.of(files).typical
        if sheets := decide(files).in_use:
            found.in_use = list(dict.fromkeys(sheet.table for sheet in sheets))
            header, places = sheets[0].header, columns.of_sheet(sheets[0], reading)
            found.is_export = sheets[0].is_export
            found.header = list(dict.fromkeys(filter(None, header)))
            found.columns = {role: header[place] for role, place in places.items()}
            if "label" not in places:
                marked = columns.marked_columns(sheets[0], places, reading, sheets[0].top)
                found.marked = [header[place] for place in marked]
            taken = [*places.values(), *map(header.index, found.marked)]
            if (group := columns.likely_group(sheets[0], taken)) is not None:
                found.likely_group = header[group]
    return found
