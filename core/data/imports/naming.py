"""Names of sites and classes that lie within the names of files."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from ...words import listing
from .levels import SPLITS, are_splits
from .named_files import is_picture
from .source import FOLDER_PARTS, ROLE_WORDS, Renamings

_USUAL_SEPARATORS = r"[\s_.-]+"
# A part of the names may hold a site or a class if it has few values, which each come up this often.
MOST_PARTS, MOST_VALUES, REPEATS, SAMPLED = 12, 30, 3, 2000


def parts_of(file: str, separator: str | None) -> list[str]:
    name = posixpath.basename(file)
    stem = posixpath.splitext(name)[0].removesuffix(".ome") if is_picture(name) else name
    return stem.split(separator) if separator else [*filter(None, re.split(_USUAL_SEPARATORS, stem))]


def part_of(file: str, part: str, separator: str | None) -> str:
    """Gives nothing if the name has no such part."""
    if part in FOLDER_PARTS:
        parts, number = file.split("/"), -2 - FOLDER_PARTS.index(part)
    else:
        parts, number = parts_of(file, separator), int(part)
    return parts[number - (number > 0)] if abs(number) <= len(parts) else ""


def origin(part: str) -> str:
    folders = {"folder": "the name of its folder", "outer-folder": "the name of an outer folder"}
    return folders.get(part, f"part {part} of its file’s name")


def proposal(files: Sequence[str], labels: Sequence[str] = ()) -> dict[str, str]:
    """The parts of the names that seem to hold the site and, unless `labels` has several, the class."""
    step = len(files) // SAMPLED + 1
    files, known = files[::step], [labels[::step]] if len(set(labels)) > 1 else []
    has_classes, telling = bool(known), []
    for part in map(str, range(1, MOST_PARTS + 1)):
        values = [part_of(file, part, None) for file in files]
        names = set(values)
        is_counter = all(name.strip("()").isdecimal() for name in names) and (
            has_classes or not all(part_of(file, str(int(part) + 1), None) for file in files)
        )
        is_few = 1 < len(names) <= min(MOST_VALUES, len(files) / REPEATS)
        is_new = all(
            len({*zip(values, other, strict=True)}) > max(len(names), len({*other})) for other in known
        )
        if is_few and is_new and not is_counter and all(names) and not are_splits(names):
            known.append(values)
            telling.append(part)
    if has_classes:
        is_by_folder = [part_of(file, "folder", None) for file in files] == list(known[0])
        return {"domain": telling[0], **({"label": "folder"} if is_by_folder else {})} if telling else {}
    return dict(zip(("label", "domain"), telling[:2][::-1], strict=False))


def proposed(files: Sequence[str], parts: dict[str, str]) -> str:
    """A proposal as advice, or nothing if there is none."""
    roles = sorted(parts)
    found = (f"the {ROLE_WORDS[role]} ({examples(files, parts[role])})" for role in roles)
    flags = " ".join(f"--{role}-part {parts[role]}" for role in roles)
    swap = ", or the other way round" if len(parts) > 1 else ""
    return (
        f"The files’ names seem to hold {listing(found)}{swap}. Take it from them ({flags})." if parts else ""
    )


def examples(files: Sequence[str], part: str) -> str:
    names = sorted({part_of(file, part, None) for file in files[:: len(files) // SAMPLED + 1]})
    return ", ".join(f"“{name}”" for name in names[:3]) + (", …" if len(names) > 3 else "")


def sites_of(places: Sequence[Sequence[str]]) -> list[str]:
    """A name for each table's site, from the first folder, file name or sheet in which they differ.

    The names are empty if the tables differ only as splits or shards of one table do.
    """
    kept = [[name for name in map(_without_split, place) if name] for place in places]
    for level in range(min(map(len, kept), default=0)):
        if len(set(names := [place[level] for place in kept])) > 1:
            return names
    return [""] * len(places)


def own_words(names: Sequence[str]) -> list[str]:
    """The names without the words that all begin or end with, as in labels_Lyon and labels_Paris."""
    if len(set(names)) < 2:
        return list(names)
    words = [re.split(f"({_USUAL_SEPARATORS})", name) for name in names]
    for end in (0, -1):
        while all(len(one) > 2 for one in words) and len({one[end] for one in words}) == 1:
            words = [one[2:] if end == 0 else one[:-2] for one in words]
    return ["".join(one) or name for one, name in zip(words, names, strict=True)]


def _without_split(name: str) -> str:
    words = re.split(f"({_USUAL_SEPARATORS})", re.sub(r"-\d+-of-\d+.*", "", name))
    return "".join(word for word in words if word.lower() not in SPLITS).strip(" _.-")


def merged(earlier: Renamings, names: Iterable[str], new: str) -> Renamings:
    """The renamings after which these names, as they now show, are all called `new`."""
    names = set(names)
    renamings = {name: name for name in names} | dict(earlier)
    return tuple((old, new if shown in names else shown) for old, shown in renamings.items())
