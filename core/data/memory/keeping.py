"""Writes a program's images as a table and its files, which are then read as any others are."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from ...errors import LabError
from ...paths import home, replacing, writing
from ...words import one_line
from .. import holds
from ..catalogue import admit
from ..imports import library
from ..imports.decoding import PICTURES_AT_ONCE
from ..imports.readers.arrays import as_column, as_name
from ..imports.source import NAMING_ROLES, NO_COLUMN, Progress, Reading
from ..limits import check_size
from . import pictures, samples

TITLE, NEW_TITLE, ONLY_DOMAIN = "Images from Python", "New images", "my images"
TABLE = "images.jsonl"
# Only these choices of a Reading, and the columns, apply to pictures in memory.
FITTING = {"rename_domain", "rename_class", "slice", "bands", "bits"}


class _Gathered:
    """Each sample is read once. Its pixels wait in `spool`, because they are encoded only if they are new."""

    def __init__(self, given: Iterable[samples.Sample], spool: IO[bytes]):
        self._spool, self.paths = spool, list[str]()
        digest, others, folder = hashlib.sha256(), [], home("cache")
        for place, sample in enumerate(given):
            if pictures.is_path(picture := sample.pop("image")):
                self.paths.append(Path(picture).expanduser().absolute().as_posix())
            else:
                try:
                    values = pictures.values_of(picture)
                except LabError as error:
                    raise LabError(f"Cannot use image {place}. {error}") from None
                digest.update(ascii((values.shape, values.dtype.str)).encode() + values.tobytes())
                with writing(folder):
                    np.save(spool, values)
            if 0 < len(self.paths) <= place:
                raise LabError(f"Image {place} is not of the first one’s kind. Give all as paths, or none.")
            others.append(sample)
            check_size(place + 1, spool.tell())
        if not others:
            raise LabError("There are no images.")
        if self.paths and not any(Path(path).is_file() for path in self.paths):
            raise LabError(
                f"None of the paths leads to a file; the first is “{self.paths[0]}”. A relative path starts "
                "from the working folder."
            )
        self.files = self.paths or numbered(len(others))
        self.rows = _rows(self.files, others)
        self.table = "".join(f"{json.dumps(row)}\n" for row in self.rows)
        digest.update(self.table.encode())
        self.digest, self.suffix = digest.hexdigest()[:32], ".jsonl" if self.paths else ".zip"

    def write(self, path: Path) -> None:
        """Writes a zip of the table and the pictures or, if the pictures are paths, the table alone."""
        with replacing(path) as draft:
            if self.paths:
                draft.write_text(self.table, encoding="utf-8")
                return
            self._spool.seek(0)
            with zipfile.ZipFile(draft, "w") as archive, ThreadPoolExecutor() as pool:
                archive.writestr(TABLE, self.table)
                for start in range(0, len(self.files), PICTURES_AT_ONCE):
                    names = self.files[start : start + PICTURES_AT_ONCE]
                    arrays = [np.load(self._spool, allow_pickle=False) for _ in names]
                    for name, content in zip(names, pool.map(pictures.as_file, arrays), strict=True):
                        archive.writestr(name, content)


def numbered(count: int) -> list[str]:
    """Images are named by their places from 0, with zeros in front so that they sort in that order."""
    return [str(place).zfill(len(str(count - 1))) for place in range(count)]


def names_of(values: list[Any], role: str) -> list[str]:
    """A value that is missing gives no name. Rows of 0 and 1 give the place of the 1."""
    import pandas as pd  # pandas is slow to load, and files on disk never need it.

    arrays = [pictures.as_numpy(value) for value in values]
    if any(array.size != 1 for array in arrays):
        if len({array.shape for array in arrays}) > 1:
            raise LabError(f"Some images have several {role}s, or none. SDA Lab needs one for each.")
        return [*map(as_name, as_column(np.stack(arrays), f"{role}s").tolist())]
    # NumPy would make a number of a date.
    scalars = [str(one.flat[0]) if one.dtype.kind == "M" else one.item() for one in arrays]
    if role == "label" and (odd := [one for one in scalars if isinstance(one, float) and one % 1 > 0]):
        raise LabError(f"A label is {odd[0]:g}. Labels name classes, so give whole numbers or text.")
    return ["" if pd.isna(one) else one_line(as_name(one)) for one in scalars]


def _rows(files: list[str], others: list[samples.Sample]) -> list[dict[str, str]]:
    table = {"file": files}
    for role in NAMING_ROLES:
        if any(role in sample for sample in others):
            table[role] = names_of([sample.get(role) for sample in others], role)
    likely = [role for role in dict.fromkeys(chain(*others)) if role not in NAMING_ROLES]
    if likely and "group" not in table:
        names = [next((sample[role] for role in likely if role in sample), None) for sample in others]
        table[likely[0]] = names_of(names, "group")
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    if "label" not in table:
        return rows
    # Seeds pick images by their places, so these take the order that folders as domain/class would give.
    rows = [{"domain": ONLY_DOMAIN} | row for row in rows]
    return sorted(rows, key=lambda row: f"{row['domain']}/{row['label']}/{row['file']}")


@contextmanager
def _gathered(given: Iterable[samples.Sample]) -> Iterator[_Gathered]:
    # The system's own temporary folder is often small, or lies in memory.
    with TemporaryFile(dir=home("cache")) as spool:
        yield _Gathered(given, spool)


def keep(data: Any, reading: Reading, progress: Progress) -> tuple[str, list[str]]:
    """Gives the id of the data set that holds these images, and their files' names in the order given."""
    chosen = {name: value for name, value in reading if value != getattr(Reading(), name)}
    if unfit := [name for name in chosen if name not in FITTING and not name.endswith("_column")]:
        raise LabError(f"The choice of {unfit[0]} goes with the path of your files, and these are in memory.")
    with _gathered(samples.labelled(data, reading)) as gathered:
        name, group = f"python-{gathered.digest}{gathered.suffix}", None
        if "group" in gathered.rows[0]:
            group = NO_COLUMN if reading.group_column == NO_COLUMN else "group"
        reading = Reading(
            table=name if gathered.paths else TABLE,
            group_column=group,
            **{key: value for key, value in chosen.items() if key in FITTING},
        )
        with library.importing(name):
            same = (one for one in library.entries() if (one.location.name, one.reading) == (name, reading))
            if not (entry := next(same, None)):
                entry = library.new_entry(TITLE, f"{library.OWN_FILES}/{name}", reading)
                # The table of an entry that counts as a copy may name no file outside its own folder.
                entry = entry.but(path=str(entry.location)) if gathered.paths else entry
            with holds.holding(entry.id):
                if not entry.location.exists():
                    gathered.write(entry.location)
                return admit(entry, progress), gathered.files


@contextmanager
def as_pictures(data: Any) -> Iterator[tuple[Path, list[str]]]:
    """Gives the path of these images without any labels, and their files' names in the order given."""
    with holds.scratch_folder() as folder:
        with _gathered(samples.unlabelled(data)) as gathered:
            gathered.write(path := folder / (NEW_TITLE + gathered.suffix))
        yield path, gathered.files
