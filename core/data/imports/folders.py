"""Folders as a source of rows."""

import posixpath
from collections import Counter
from dataclasses import dataclass

from ...errors import LabError, Unusable
from ...words import counted
from ...words import listing as in_words
from ..formats.opening import KINDS
from . import naming
from .files import Files
from .levels import SPLITS, Levels, Nesting
from .rows import Listing


@dataclass
class Folders:
    """The names on the way to each folder of pictures, without those that only wrap or halve."""

    levels: dict[str, Levels]
    typical: Levels

    @classmethod
    def of(cls, files: Files, wanted: int = 2) -> "Folders":
        if not (sizes := Counter(map(posixpath.dirname, files.pictures))):
            return cls({}, ())
        whole, counts = files.without_halves(sizes), Counter[str]()
        parents = {path.rsplit("/", up)[0] for path in whole.values() for up in range(1, path.count("/") + 1)}
        for folder, path in whole.items():
            # A competition's unsorted half may be the larger one, and says nothing of the layout.
            is_unsorted = path != folder and (path in parents or (not path and any(whole.values())))
            counts[path] += 0 if is_unsorted else sizes[folder]
        nesting = Nesting(counts, wanted)
        return cls({folder: nesting.levels[path] for folder, path in whole.items()}, nesting.typical)

    @property
    def telling(self) -> list[set[str]]:
        """The names at each level that sorts the pictures. Two such levels make tidy folders."""
        levels = zip(
            *(names for names in self.levels.values() if len(names) == len(self.typical)), strict=True
        )
        return [{*names} for names in levels if len({*names}) > 1 and not {*map(str.lower, names)} <= SPLITS]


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
            listing.origins[role] = (
                "the name of its folder" if level == roles[-1] else "the name of an outer folder"
            )
    if deeper:
        listing.notes.append(
            "Folders inside a class’s folder count as part of it, which adds "
            f"{counted(len(deeper), 'picture')}, such as {deeper[0]}. Move them away if they are masks or "
            "rejects."
        )
    for what, names_read in (("sites", listing.names("domain")), ("classes", listing.names("label"))):
        if names_read and {*map(str.lower, names_read)} <= SPLITS:
            listing.notes.append(
                f"The {what} are read as {in_words(sorted(names_read))}. If those are only splits, a level "
                "of folders is missing."
            )
    return listing


def _roles_and_levels(files: Files) -> tuple[list[str], dict[str, Levels]]:
    reading, telling = files.reading, Folders.of(files).telling
    roles = reading.layout.split("/")
    left = [
        role for role, part in (("domain", reading.domain_part), ("class", reading.label_part)) if not part
    ]
    if not left or (len(left) == 1 and len(telling) < 2):
        folders = Folders.of(files, 1)
        if left == ["class"] and not folders.typical:
            raise LabError("No folder names the class. Take it from a part of the names too (--label-part).")
        return (left if left == ["class"] or telling else []), folders.levels
    folders = Folders.of(files, len(roles))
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
