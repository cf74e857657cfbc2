"""The one pipeline of an import: choose a source, take its rows, check them, and say what was left out."""

from ...errors import LabError, Unusable
from ...words import such_as
from . import checks, folders, in_use, tables
from .files import Files
from .named_files import Tree
from .rows import Listing
from .source import Reading


def list_images(tree: Tree, reading: Reading, title: str) -> Listing:
    files, decided = Files(tree, reading, title), None
    try:
        listing = listed(files, decided := in_use.decide(files))
    except Unusable:
        raise
    except LabError as error:
        if tree.garbled:
            raise LabError(f"{tree.garbled} As the names stand: {error}") from None
        if decided is None:
            raise
        used = [table for sheet in decided.in_use for table in (sheet.table, *sheet.joined)]
        hints = [*in_use.notes_on_the_rest(files, decided, used)]
        if used and files.folders.telling:
            hints.append(in_use.TO_USE_FOLDERS.strip())
        raise LabError(" ".join([str(error), *hints])) from None
    # Garbled names matter only if they became the names of sites or classes.
    names = listing.names("domain") - {title} | listing.names("label")
    if tree.garbled and (reading.parts or not listing.tables) and not all(map(str.isascii, names)):
        raise LabError(tree.garbled)
    return listing


def listed(files: Files, decided: in_use.Tables) -> Listing:
    listing = tables.read(files, decided.in_use) if decided.in_use else folders.read(files)
    listing.keeps_conflicts = not files.is_current
    mentioned = {*listing.files, *(file for file, _ in listing.skipped)}
    if masks := sorted(files.masks - mentioned):
        listing.skipped += [(name, "It is the mask of another picture.") for name in masks]
        listing.notes.append(f"Left out as masks of other pictures: {such_as(masks, 'file')}.")
    if listing.tables:
        listing.unlabelled += (files.tree.row(name) for name in files.pictures if name not in mentioned)
        if "domain" not in (*listing.origins, *files.reading.parts) and files.folders.telling:
            listing.notes.append(
                "No column gives the site. If the folders do, take it from them (--domain-part folder)."
            )
        if files.reading.layout != Reading().layout:
            listing.notes.append(f"The layout is not used, because {listing.tables[0]} gives the classes.")
    listing.notes += in_use.notes_on_the_rest(files, decided, [*listing.tables, *mentioned])
    listing.notes += files.tree.notes
    for step, since in checks.STEPS.items():
        if since <= files.version:
            step(listing, files)
    return listing
