"""Loose pictures that a user dropped in to preview, kept under a name that can travel in a link."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from .. import hosting
from ..errors import LabError
from ..paths import home, replacing
from .decode import decode
from .formats.view import View
from .images import Pixels
from .imports.decoding import Pictures
from .imports.rows import Fetch, Listing, Row

SIDE = 192
MAX_AT_ONCE = 8


def of_visitors() -> Path:
    return home("visitors", "pictures")


def every() -> list[Path]:
    return [*home().glob("pictures/*"), *home().glob("visitors/pictures/*")]


def delete_all() -> None:
    hosting.refuse_visitors("delete everybody’s pictures")
    for path in every():
        path.unlink(missing_ok=True)


def _path(name: str) -> Path:
    return (home("pictures") if hosting.visitor() == hosting.HOST else of_visitors()) / f"{name}.png"


def keep_all(files: Sequence[tuple[str, bytes]]) -> tuple[list[str], list[str]]:
    """Keeps pictures on one scale. Gives their lasting names, and what to tell the user."""

    def fetch(places: Sequence[int]) -> Iterator[Fetch]:
        return (partial(bytes, files[place][1]) for place in places)

    pictures = Pictures(Listing([Row(file, fetch, place) for place, (file, _) in enumerate(files)]))
    names, problems = [], []
    for file, pixels in pictures.read(SIDE, View(), keep_shape=True):
        if isinstance(pixels, LabError):
            problems.append(f"{file} was left out. {pixels}")
            continue
        names.append(hashlib.sha256(ascii(pixels.shape).encode() + pixels.tobytes()).hexdigest()[:16])
        with replacing(_path(names[-1])) as temporary:
            Image.fromarray(np.moveaxis(pixels, 0, 2)).save(temporary, "png")
    return names, problems + pictures.notes


def load(name: str) -> Pixels:
    path = _path(name)
    if not re.fullmatch("[0-9a-f]{16}", name) or not path.exists():
        raise LabError("Its pictures are not on this computer, or have expired. Drop them in again.")
    return decode(path.read_bytes(), SIDE, keep_shape=True)
