"""Folders as a source of rows."""

import posixpath

from ...errors import LabError, Unusable
from ...words import listing as in_words
from ...words import such_as
from ..formats.opening import KINDS
from . import naming
from .files import Files
from .levels import Folders, Levels, are_splits
from .rows import Listing


def read(files: Files) -> Listing:
    """Parts of the files' names take the place of any folders that would name the same."""
    if not files.pictures:
        raise no_images()
    (roles, levels), listing, deeper = _roles_and_levels(files), Listing(), []
    for name in files.pictures:
        names = levels[posixpath.dirname(name)]
        named = dict(zip(roles, names, strict=False))
        row = files.tree.row(
            name, named.get("domain", files.title), named.get("class", ""), named.get("group", "")
        )
        if len(names) < len(roles):
            listing.skipped.append((name, f"It is not inside folders of the form {_spelt(roles)}."))
            listing.unlabelled.append(row)
            continue
        listing.rows.append(row)
        if len(names) > len(roles) and "class" in roles:
            deeper.append(name)
    for role, level in (("domain", "domain"), ("label", "class"), ("group", "group")):
        if level in roles and listing.names(role) != {files.title}:
            listing.origins[role] = naming.origin("folder" if level == roles[-1] else "outer-folder")
    if deeper:
        listing.notes.append(
            f"Folders inside a class’s folder count as part of it, which adds {such_as(deeper)}. Move them "
            "away if they are masks or rejects."
        )
    for what, names_read in (("sites", listing.names("domain")), ("classes", listing.names("label"))):
        if names_read and are_splits(names_read):
            listing.notes.append(
                f"The {what} are read as {in_words(sorted(names_read))}. If those are only splits, a level "
                "of folders is missing."
            )
    return listing


def _roles_and_levels(files: Files) -> tuple[list[str], dict[str, Levels]]:
    """What each level of folders names, and the levels of each folder."""
    reading, telling = files.reading, files.folders.telling
    roles = reading.layout.split("/")
    left = [level for role, level in (("domain", "domain"), ("label", "class")) if role not in reading.parts]
    if not left or (len(left) == 1 and len(telling) < 2):
        folders = Folders(files.pictures, files.without_halves, 1)
        if left == ["class"] and not folders.typical:
            raise LabError("No folder names the class. Take it from a part of the names too (--label-part).")
        return (left if left == ["class"] or telling else []), folders.levels
    folders = Folders(files.pictures, files.without_halves, len(roles))
    if not (example := folders.typical):
        advice = naming.proposed(files.pictures, naming.proposal(files.pictures)) or (
            "Put them in folders as site/class/picture, add a table with the columns file, site and class, "
            "or take those from parts of the files’ names (--domain-part --label-part)."
        )
        raise LabError(f"The pictures are not sorted into folders. {advice}")
    if len(example) == 1 and len(roles) == 2:
        # With only one level of folders, the top folder is the only domain.
        return roles, {folder: (files.title, *names) for folder, names in folders.levels.items()}
    if len(example) != len(roles):
        raise LabError(
            f"Most pictures lie {len(example)} folders deep, as in {'/'.join(example)}, and the layout "
            f"{_spelt(roles)} names {len(roles)}. Say what each level holds (--layout domain/class/group)."
        )
    return roles, folders.levels


def _spelt(roles: list[str]) -> str:
    return "/".join(roles).replace("domain", "site")


def no_images() -> Unusable:
    return Unusable(
        f"No pictures were found. SDA Lab reads {KINDS} files in a folder, a zip or a tar (not in a .7z, "
        "a .rar or one archive inside another), and pictures inside an .npz or a .parquet file."
    )
