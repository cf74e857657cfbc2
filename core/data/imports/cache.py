"""Decodes a listing once, into one file of pixels that is then memory-mapped."""

import hashlib
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from ...errors import LabError, Unusable
from ...words import counted, one_line
from ...words import listing as in_words
from .. import mapped, near_copies
from ..decode import opened
from ..formats.view import View
from ..images import Dataset, ImageSet, Imported, ImportReport, Indices, Pixels
from .decoding import Pictures
from .rows import Listing
from .source import Progress, quietly

# Raise this when decoding or the format of a cache's files changes, so that caches are made again.
VERSION = 4
SMALLEST_SIDE, LARGEST_SIDE = 16, 224
BUDGET_BYTES = 16 * 10**9
MEASURED_IMAGES = 100

_FILES = ("pixels", "about.json", "rows.npy", "files.txt")
_ROW = np.dtype([("label", "i8"), ("domain", "i8"), ("group", "i8"), ("digest", "u8"), ("colour", "f4", 3)])


@dataclass(frozen=True, eq=False)
class _About(ImportReport):
    side: int
    is_grey: bool
    fingerprint: str
    class_names: tuple[str, ...]
    domain_names: tuple[str, ...]
    # If a column that nobody chose gives the groups, this is the fingerprint without it.
    ungrouped_fingerprint: str = ""
    # Each pair is a row and the first row of the same picture. A cache before version 3 has no such list.
    near_copies: tuple[tuple[int, int], ...] | None = None


_ABOUT = TypeAdapter(_About)


def build(listing: Listing, view: View, folder: Path, progress: Progress, owner: str) -> None:
    """Decodes the listing into `folder`. It writes about.json last, which marks the cache as complete."""
    side, pictures = _side(listing, owner), Pictures(listing, owner)
    folder.mkdir(parents=True)
    if (needed := 3 * side**2 * len(listing.rows)) > shutil.disk_usage(folder).free:
        raise LabError(
            f"The decoded pictures need {-(-needed // 10**6):,} MB, and the disk that SDA Lab keeps its work "
            "on is too full. Free some space, or set SDA_LAB_HOME to a folder on another disk."
        )
    rows = np.zeros(len(listing.rows), _ROW)
    is_hopeless, is_grey, blanks = not listing.skipped and view == View(), True, set()
    failures = [""] * len(rows)
    # The file is written, not mapped, so that a full disk is an error and not a crash, and memory stays flat.
    with (folder / "pixels").open("wb") as file:
        for place, (_, pixels) in enumerate(pictures.read(side, view, progress=progress)):
            if isinstance(pixels, LabError):
                failures[place] = str(pixels)
                continue
            file.write(pixels.data)
            is_grey = is_grey and bool((pixels[1:] == pixels[0]).all())
            rows["digest"][place] = _digest(pixels)
            rows["colour"][place] = pixels.reshape(3, -1).sum(axis=1, dtype=np.uint32) / (255 * side**2)
            if (pixels == pixels[:, :1, :1]).all():
                blanks.add(int(rows["digest"][place]))
    listing.leave_out(failures)
    rows = rows[[not reason for reason in failures]]
    near = _near_copies(folder, rows, side, progress) if len(rows) else ()
    conflicts = (
        {} if listing.keeps_conflicts else _conflicts(listing, _pictures(rows["digest"], near), blanks)
    )
    if conflicts:
        listing.leave_out(conflicts.get(place, "") for place in range(len(rows)))
        kept = [place for place in range(len(rows)) if place not in conflicts]
        _keep_pixels(folder, kept, 3 * side**2)
        rows, new = rows[kept], {old: place for place, old in enumerate(kept)}
        near = tuple((new[copy], new[first]) for copy, first in near if copy in new)
    if not len(rows):
        # Another reading may help if it was the reading that left pictures out.
        example = " The first is {}: {}".format(*listing.skipped[0]) if listing.skipped else ""
        kind = Unusable if is_hopeless and not conflicts else LabError
        raise kind(f"None of the pictures can be used.{example}")

    class_names, rows["label"] = _numbered([row.label for row in listing.rows])
    domain_names, rows["domain"] = _numbered([row.domain for row in listing.rows])
    group_names, groups = _numbered([row.group for row in listing.rows])
    # A picture without a group is grouped with its copies, since one in training would flatter validation.
    copies = len(group_names) + np.unique(rows["digest"], return_inverse=True)[1]
    rows["group"] = np.where(np.array(group_names)[groups] == "", copies, groups)
    # Without any groups, the one name that is numbered before the copies is the empty one.
    ungrouped = rows.copy()
    ungrouped["group"] = copies - len(group_names) + 1
    without_groups = _fingerprint(ungrouped, class_names, domain_names)
    np.save(folder / "rows.npy", rows)
    with (folder / "files.txt").open("w", encoding="utf-8") as names:
        names.writelines(f"{one_line(file)}\n" for file in listing.files)
    about = _About(
        side=side,
        is_grey=is_grey,
        has_groups=any(group_names),
        fingerprint=_fingerprint(rows, class_names, domain_names),
        class_names=class_names,
        domain_names=domain_names,
        skipped=tuple((one_line(file), one_line(reason)) for file, reason in listing.skipped),
        notes=tuple(map(one_line, [*listing.notes, *pictures.notes_with_advice])),
        view=pictures.fitted.get(view, view),
        group_names=group_names,
        group_heading=listing.group_heading,
        ungrouped_fingerprint=without_groups if listing.group_heading else "",
        near_copies=near,
        unlabelled=tuple(one_line(row.file) for row in listing.unlabelled),
        origins=tuple((role, one_line(words)) for role, words in listing.origins.items() if words),
    )
    (folder / "about.json").write_bytes(_ABOUT.dump_json(about))


def _conflicts(listing: Listing, pictures: NDArray[np.uint64], blanks: set[int]) -> dict[int, str]:
    """Why each copy of a picture with two classes is left out. Blank files need not be one picture."""
    places = defaultdict(list)
    for place, picture in enumerate(pictures.tolist()):
        places[picture].append(place)
    reasons, count = dict[int, str](), 0
    for picture, copies in places.items():
        one_of_each = {listing.rows[place].label: listing.rows[place].file for place in copies}
        if len(one_of_each) > 1 and picture not in blanks:
            named = in_words(f"{file} is “{label}”" for label, file in [*one_of_each.items()][:3])
            reasons |= dict.fromkeys(copies, f"Copies of it have different classes: {named}.")
            count += 1
    for reason in [*reasons.values()][:1]:
        listing.notes.append(
            f"The same picture is under two classes, so no copy of it is used: {counted(count, 'picture')}. "
            f"Here is one. {reason}"
        )
    return reasons


def _keep_pixels(folder: Path, kept: list[int], size: int) -> None:
    with (folder / "pixels").open("r+b") as file:
        for new, old in enumerate(kept):
            file.seek(old * size)
            pixels = file.read(size)
            file.seek(new * size)
            file.write(pixels)
        file.truncate(len(kept) * size)


def load(folder: Path) -> Dataset | None:
    """The cached data set, or None if the cache is missing, unfinished or damaged."""
    with suppress(OSError, ValueError, EOFError):
        return _load(folder, *((folder / name).stat().st_mtime_ns for name in _FILES))
    return None


def fingerprint_in(folder: Path) -> str | None:
    """A cache's fingerprint, which here is the same whether or not a column was taken for the groups."""
    with suppress(OSError, ValueError):
        about = _ABOUT.validate_json((folder / "about.json").read_bytes())
        return about.ungrouped_fingerprint or about.fingerprint
    return None


@mapped.remembered
def _load(folder: Path, pixels_written: int, about_written: int, *_others_written: int) -> Dataset:
    about = _ABOUT.validate_json((folder / "about.json").read_bytes())
    rows = np.load(folder / "rows.npy", allow_pickle=False)
    store = _store(folder, len(rows), about.side)
    if about.fingerprint != _fingerprint(rows, about.class_names, about.domain_names):
        raise ValueError("the rows or the names have changed")
    # Checking gigabytes of pixels is slow, so it is done only if they changed after the cache was finished.
    if pixels_written > about_written and [*map(_digest, store)] != rows["digest"].tolist():
        raise ValueError("the pixels have changed")
    labels, domains, groups = (rows[column].copy() for column in ("label", "domain", "group"))
    near = about.near_copies
    if near is None:  # The files of an older cache may be gone, and then it cannot be made again.
        near = _near_copies(folder, rows, about.side, quietly)
    pictures = _pictures(rows["digest"], near)
    unnamed = np.flatnonzero(groups >= len(about.group_names))
    _, first, picture_of = np.unique(pictures[unnamed], return_index=True, return_inverse=True)
    groups[unnamed] = groups[unnamed[first]][picture_of]
    # Trials depend on the groups. What follows the dash tells them apart, and leaves the pixels recognisable.
    fingerprint = about.ungrouped_fingerprint or about.fingerprint
    if near or about.group_heading:
        fingerprint += "-" + hashlib.sha256(groups.tobytes()).hexdigest()[:12]
    shown = store[:, :1] if about.is_grey else store
    images = ImageSet(shown, np.arange(len(rows)), labels, domains, groups, not about.has_groups)
    files = (folder / "files.txt").read_text(encoding="utf-8").splitlines()
    if len(files) != len(rows):
        raise ValueError("files.txt is cut short")
    report = {field.name: getattr(about, field.name) for field in fields(ImportReport)}
    imported = Imported(files, pictures, rows["colour"], folder, **report)
    return Dataset("", about.class_names, about.domain_names, images, images, fingerprint, imported=imported)


def _store(folder: Path, count: int, side: int) -> Pixels:
    return np.memmap(folder / "pixels", np.uint8, "r", shape=(count, 3, side, side))


def _near_copies(
    folder: Path, rows: np.ndarray, side: int, progress: Progress
) -> tuple[tuple[int, int], ...]:
    distinct = np.sort(np.unique(rows["digest"], return_index=True)[1])
    store = _store(folder, len(rows), side)
    return tuple(near_copies.find(store, distinct, partial(progress, "Looking for copies")))


def _pictures(digests: NDArray[np.uint64], near: Sequence[tuple[int, int]]) -> NDArray[np.uint64]:
    """Each row takes the digest of the first row of its picture."""
    distinct, digest_of = np.unique(digests, return_inverse=True)
    copies, firsts = np.array(near, np.int64).reshape(-1, 2).T
    distinct[digest_of[copies]] = digests[firsts]
    return distinct[digest_of]


def _digest(pixels: Pixels) -> int:
    return int.from_bytes(hashlib.sha256(pixels.data).digest()[:8])


def _fingerprint(rows: np.ndarray, class_names: tuple[str, ...], domain_names: tuple[str, ...]) -> str:
    return hashlib.sha256(rows.tobytes() + ascii((class_names, domain_names)).encode()).hexdigest()[:32]


def _side(listing: Listing, owner: str) -> int:
    """The pictures' usual size, as far as it is useful and the cache stays within its budget."""
    count, sides = len(listing.rows), []
    for fetch in listing.fetch(range(0, count, max(1, count // MEASURED_IMAGES))):
        with suppress(LabError), opened(fetch(), LARGEST_SIDE, owner) as picture:
            width, height = picture.size
            sides.append((width * height) ** 0.5)
    side = min(median(sides or [LARGEST_SIDE]), LARGEST_SIDE, (BUDGET_BYTES / (3 * count or 1)) ** 0.5)
    return max(SMALLEST_SIDE, int(side) // 2 * 2)


def _numbered(names: Sequence[str]) -> tuple[tuple[str, ...], Indices]:
    """The distinct names in natural order (2 before 10), and the number of each of `names` in it.

    The classes of all sites are numbered at once, so that a class that one site lacks shifts no label.
    """

    def order(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    ordered = tuple(sorted(set(names), key=order))
    numbers = {name: number for number, name in enumerate(ordered)}
    return ordered, np.fromiter((numbers[name] for name in names), np.int64, len(names))
