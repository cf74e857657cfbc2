"""NumPy's .npz as a table whose columns are its arrays. Nothing in it is ever unpickled."""

import io
import math
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ....errors import LabError, Unusable
from ...limits import MAX_CLASSES, MAX_IMAGE_BYTES, MAX_TABLE_BYTES, check_size
from .. import columns
from ..files import Files
from ..levels import SPLITS
from ..named_files import Tree
from ..rows import Fetch
from ..sheets import Rows, Sheet, as_text
from ..source import Reading

# An axis this short holds channels, and not pixels.
MOST_CHANNELS = 4
SHORTHANDS = {"x": "images", "y": "labels"}
# Arrays of these names list the names that a column of numbers stands for.
LEGENDS = {
    "label": ("classes", "class_names", "label_names", "target_names"),
    "domain": ("domain_names", "site_names"),
}


@dataclass(frozen=True)
class _Array:
    member: str
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_images(self) -> bool:
        return 3 <= len(self.shape) <= 5 and self.dtype.kind in "uifb" and all(self.shape)


@contextmanager
def _opened(tree: Tree, name: str) -> Iterator[zipfile.ZipFile]:
    with tree.open(name) as file, zipfile.ZipFile(file) as archive:
        yield archive


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    return (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(file)


def read(files: Files, name: str) -> list[Sheet]:
    """Gives a sheet for each split, as in MedMNIST's train_images, train_labels, val_images and so on."""
    splits: dict[str, dict[str, _Array]] = defaultdict(dict)
    with _opened(files.tree, name) as archive:
        for member in filter(lambda member: member.endswith(".npy"), archive.namelist()):
            with archive.open(member) as file:
                words = re.split("[_ -]", member.removesuffix(".npy"))
                split = next((word for word in words if word.lower() in SPLITS), "")
                key = "_".join(word for word in words if word != split) or split
                splits[split][SHORTHANDS.get(key.lower(), key)] = _Array(member, *_header(file))
    sheets = [
        _sheet(files.tree, name, arrays, splits.get("", {}), files.reading)
        for arrays in splits.values()
        if any(array.is_images for array in arrays.values())
    ]
    if not sheets:
        arrays = [array for split in splits.values() for array in split.values()]
        for array in arrays:
            _refuse_pickle(name, array)
        raise Unusable(
            f"{posixpath.basename(name)} holds no array of pictures. That has the shape (images, height, "
            "width), with or without channels, as in np.savez(file, images=…, labels=…, domains=…)."
        )
    return sheets


def _refuse_pickle(name: str, array: _Array) -> None:
    if array.dtype.hasobject:
        raise Unusable(
            f"The array “{array.member.removesuffix('.npy')}” in {posixpath.basename(name)} holds Python "
            "objects. Those are stored as a pickle, which could run any code, so SDA Lab never opens it. "
            "Save names as text, with .astype(str), and pictures as one array of numbers."
        )


def _sheet(
    tree: Tree, name: str, arrays: dict[str, _Array], common: dict[str, _Array], reading: Reading
) -> Sheet:
    count = next(array.shape[0] for array in arrays.values() if array.is_images)
    legends = {role: common[key] for role, keys in LEGENDS.items() for key in keys if key in common}
    kept = {
        key: array
        for key, array in arrays.items()
        if array.shape[:1] == (count,) and array not in legends.values()
    }
    for key, array in arrays.items():
        if key not in kept and array not in legends.values() and columns.found([key]).keys() - {"image"}:
            raise Unusable(
                f"The array “{key}” in {posixpath.basename(name)} has {sum(array.shape[:1]):,} values for "
                f"{count:,} pictures. It needs one for each."
            )
    holders = {key: partial(_fetch, tree, name, array) for key, array in kept.items() if array.is_images}
    roles = {key: role for role, key in columns.found([*kept], reading.columns).items()}
    group = columns.of_groups([*kept], roles) if reading.seeks_groups else None
    # An array that nobody asked for is passed over if it cannot be read, and is no reason to refuse the file.
    if group and math.prod(kept[group].shape) == count and not kept[group].dtype.hasobject:
        roles[group] = "group"

    def whole(array: _Array) -> np.ndarray:
        _refuse_pickle(name, array)
        if array.size > MAX_TABLE_BYTES:
            raise LabError(f"The array “{array.member}” is far too large to hold labels.")
        with _opened(tree, name) as archive, archive.open(array.member) as file:
            return npy.read_array(file, allow_pickle=False)

    def texts(key: str) -> list[str]:
        if key in holders or key not in roles:
            return [""] * count
        values = as_column(whole(kept[key]), key)
        legend = legends.get(roles[key])
        names = dict(enumerate(whole(legend).tolist())) if legend and values.dtype.kind in "uif" else {}
        return [as_name(names.get(value, value)) for value in values.tolist()]

    def rows() -> Rows:
        check_size(count)
        return enumerate(map(list, zip(*map(texts, kept), strict=True)), 1)

    return Sheet(name, [*kept], rows, holders=holders, embedded_bytes=sum(kept[key].size for key in holders))


def as_name(value: object) -> str:
    return as_text(value.decode("utf-8", "replace") if isinstance(value, bytes) else value)


def as_column(values: np.ndarray, key: str) -> np.ndarray:
    """One value for each picture. A row of 0 and 1 gives the place of its 1."""
    values = values.reshape(len(values), -1)
    if values.shape[1] == 1:
        return values[:, 0]
    is_marks = values.shape[1] <= MAX_CLASSES and values.dtype.kind in "uifb"
    if not (is_marks and np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()):
        raise Unusable(
            f"The array “{key}” gives a picture several values, or none. SDA Lab needs one for each."
        )
    return values.argmax(axis=1)


def _fetch(tree: Tree, name: str, array: _Array, numbers: Sequence[int]) -> Iterator[Fetch]:
    """The images are read one by one, so that memory stays flat. Only Fortran order needs them all."""
    size = array.size // array.shape[0]
    if (array.size if array.is_fortran else size) > MAX_IMAGE_BYTES:
        raise Unusable(f"The array “{array.member}” is too large to read. Save it in several files.")
    with _opened(tree, name) as archive, archive.open(array.member) as file:
        if array.is_fortran:
            images = npy.read_array(file, allow_pickle=False)
            yield from (partial(_as_file, images[number - 1]) for number in numbers)
            return
        _header(file)
        start = file.tell()
        for number in numbers:
            file.seek(start + size * (number - 1))
            yield partial(_as_file, np.frombuffer(file.read(size), array.dtype).reshape(array.shape[1:]))


def _as_file(image: np.ndarray) -> bytes:
    """One image as an .npy of the shape (slices, height, width, bands)."""
    if image.ndim == 2:
        image = image[..., None]
    elif image.shape[0] <= MOST_CHANNELS < image.shape[-1]:  # PyTorch puts the channels first.
        image = np.moveaxis(image, 0, -1)
    elif image.ndim == 3 and image.shape[2] > MOST_CHANNELS and image.shape[1] == image.shape[2]:
        image = image[..., None]  # A volume has square slices.
    file = io.BytesIO()
    np.save(file, (image * np.uint8(255) if image.dtype == bool else image).reshape(-1, *image.shape[-3:]))
    return file.getvalue()
