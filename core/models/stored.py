"""A trained model on disk: one safetensors file with its card and its worst mistakes."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ..data.images import Pixels
from ..errors import LabError
from ..paths import home, replacing
from .card import Card

MISTAKES, MADE = "mistakes", "made"
# A model that labelled a new site keeps these for its review. No download holds them.
SITE_FEATURES, SITE_CHANCES = "site.features", "site.chances"


@dataclass(frozen=True)
class Stored:
    path: Path
    card: Card
    mistake_pixels: Pixels
    # If the method makes images, each row has two real ones and what it made of them.
    made_pixels: Pixels | None


def path_of(key: str) -> Path:
    return home("models") / f"{key}.safetensors"


def write(key: str, content: bytes) -> None:
    with replacing(path_of(key)) as temporary:
        temporary.write_bytes(content)


def keep_only(keys: Collection[str]) -> None:
    for path in home("models").glob("*.safetensors"):
        if path.stem not in keys:
            with suppress(OSError):  # Windows keeps a file that is open, and the next deletion takes it.
                path.unlink()


def basis(key: str) -> tuple[np.ndarray, np.ndarray] | None:
    """The features and the probabilities of the site that this model labelled, unless it has none."""
    with suppress(OSError, SafetensorError):
        return _basis(path_of(key))
    return None


@lru_cache(maxsize=2)
def _basis(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with safe_open(path, "numpy") as file:
        return file.get_tensor(SITE_FEATURES).astype(np.float32), file.get_tensor(SITE_CHANCES).astype(
            np.float32
        )


def read(key: str) -> Stored:
    path = path_of(key)
    try:
        with safe_open(path, "numpy") as file:
            made = file.get_tensor(MADE) if MADE in file.keys() else None  # noqa: SIM118 - it is no dict
            return Stored(path, Card.from_json(file.metadata()["card"]), file.get_tensor(MISTAKES), made)
    except (OSError, SafetensorError):
        raise LabError(
            "The trained model’s file is missing or damaged. The run’s figures are whole. Start the same run "
            "again, which makes the model anew, or delete the run."
        ) from None
