"""Domains and labels from the names of folders."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ...errors import LabError
from ...words import counted
from ...words import listing as in_words
from ..decode import has_image_suffix
from .levels import SPLITS, Levels, Nesting
from .source import Listing
from .trees import Tree

# These formats cannot be read, but they are pictures, so the user is told that they were left out.
OTHER_FORMATS = (".heic", ".heif", ".avif", ".jxl", ".jp2", ".dcm", ".svs", ".ndpi", ".cr2", ".nef", ".dng")
PAPERWORK = {
    ".txt",
    ".md",
    ".json",
    ".xml",
    ".yaml",
    ".pdf",
    ".docx",
    ".py",
    ".ipynb",
    ".db",
    ".ini",
    ".csv",
    ".tsv",
    ".xlsx",
}


def is_picture(name: str) -> bool:
    return has_image_suffix(name) or name.lower().endswith(OTHER_FORMATS)


def read(tree: Tree, layout: str, title: str) -> Listing:
    roles = layout.split("/")
    nesting = Nesting(_counts(tree), len(roles))
    levels, example = nesting.levels, nesting.typical
    if not example:
        raise LabError(
            "The images are not sorted into folders. Put them in folders as domain/class/image, "
            "or add a table with the columns path, domain and label."
        )
    if len(example) == 1 and len(roles) == 2:
        # With only one level of folders, the top folder is the only domain.
        levels = {folder: (title, *names) for folder, names in levels.items()}
    elif len(example) != len(roles):
        raise LabError(
            f"Most images lie {len(example)} folders deep, as in {'/'.join(example)}, and the layout "
            f"{layout} names {len(roles)}. Say what each level holds, with a layout such as "
            "domain/class/group or */domain/class."
        )

    listing = Listing(lambda places: (partial(tree.read, listing.files[place]) for place in places))
    deeper = []
    for name in filter(is_picture, tree.names):
        names = levels[posixpath.dirname(name)]
        if len(names) < len(roles):
            listing.skipped.append((name, f"It is not inside folders of the form {layout}."))
        else:
            named = dict(zip(roles, names, strict=False))
            listing.add(name, named["domain"], named["class"], named.get("group", ""))
            if len(names) > len(roles):
                deeper.append(name)
    listing.notes += [*_cautions(listing, deeper), *_unread_files(tree)]
    return listing


def typical_levels(tree: Tree) -> Levels:
    """The folders around a typical image, without those that only wrap."""
    return Nesting(_counts(tree), 2).typical


def _counts(tree: Tree) -> Counter[str]:
    counts = Counter(posixpath.dirname(name) for name in tree.names if is_picture(name))
    if not counts:
        raise LabError(
            "No images were found. SDA Lab reads JPEG, PNG, TIFF, WebP, BMP and GIF files in a folder or a "
            "zip (not in a .tar, a .7z or a zip inside it), and tables named .csv, .tsv, .xlsx or .parquet."
        )
    return counts


def _cautions(listing: Listing, deeper: list[str]) -> Iterator[str]:
    if deeper:
        yield (
            "Folders inside a class’s folder count as part of it, which adds "
            f"{counted(len(deeper), 'image')}, such as {deeper[0]}. Move them away if they are masks or "
            "rejects."
        )
    for what, names in (("domains", set(listing.domains)), ("classes", set(listing.labels))):
        if names and {name.lower() for name in names} <= SPLITS:
            yield (
                f"The {what} are read as {in_words(sorted(names))}. If those are only splits, a level of "
                "folders is missing."
            )


def _unread_files(tree: Tree) -> list[str]:
    """A note on files that may be images, or hold some."""
    suffixes = Counter(posixpath.splitext(name)[1].lower() for name in tree.names if not is_picture(name))
    kinds = [
        f"{count:,} × {suffix or 'no extension'}"
        for suffix, count in suffixes.most_common()
        if suffix not in PAPERWORK
    ]
    return [f"Files of other kinds were not read: {in_words(kinds[:5])}."] if kinds else []
