"""Loose pictures that a user dropped in to preview, kept under a name that can travel in a link."""

import hashlib
import re
from pathlib import Path

import numpy as np
from PIL import Image

from .. import hosting
from ..errors import LabError
from ..paths import home, replacing
from .decode import decode
from .images import Pixels

SIDE = 192
MAX_AT_ONCE = 8


def of_visitors() -> Path:
    return home("visitors", "pictures")


def _path(name: str) -> Path:
    return (home("pictures") if hosting.visitor() == hosting.HOST else of_visitors()) / f"{name}.png"


def keep(content: bytes) -> str:
    name = hashlib.sha256(content).hexdigest()[:16]
    image = Image.fromarray(np.moveaxis(decode(content, SIDE, keep_shape=True), 0, 2))
    with replacing(_path(name)) as temporary:
        image.save(temporary, "png")
    return name


def load(name: str) -> Pixels:
    path = _path(name)
    if not re.fullmatch("[0-9a-f]{16}", name) or not path.exists():
        raise LabError("Its pictures are not on this computer, or have expired. Drop them in again.")
    return decode(path.read_bytes(), SIDE, keep_shape=True)
