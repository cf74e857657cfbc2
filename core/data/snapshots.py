"""Loose pictures that a user dropped in to preview, kept under a name that can travel in a link."""

import hashlib
import re

import numpy as np
from PIL import Image

from ..errors import LabError
from ..paths import home
from .decode import decode
from .images import Pixels

SIDE = 192
MAX_AT_ONCE = 8


def keep(content: bytes) -> str:
    name = hashlib.sha256(content).hexdigest()[:16]
    Image.fromarray(np.moveaxis(decode(content, SIDE, keep_shape=True), 0, 2)).save(
        home("pictures") / f"{name}.png"
    )
    return name


def load(name: str) -> Pixels:
    path = home("pictures") / f"{name}.png"
    if not re.fullmatch("[0-9a-f]{16}", name) or not path.exists():
        raise LabError("Its pictures are not on this computer. Drop them in again.")
    return decode(path.read_bytes(), SIDE, keep_shape=True)
