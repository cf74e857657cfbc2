"""A trained model on disk: one safetensors file with its card and its worst mistakes."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError, safe_open

from ..augment.recipe import Recipe
from ..data.formats.view import FULL_RANGE, View
from ..data.images import Pixels
from ..errors import LabError
from ..paths import home, replacing
from ..training.plan import Plan
from ..value import Value

MISTAKES, MADE = "mistakes", "made"
# The names of a partner's weights begin with this.
PARTNER = "partner."


class Mistake(Value):
    file: str
    domain: int
    label: int
    predicted: int
    confidence: float


class Card(Value):
    version: Literal[1, 2, 3] = 3
    plan: Plan
    recipe: Recipe
    class_names: tuple[str, ...]
    channels: int
    stored_side: int
    # Only a fine-tuned backbone has a blueprint, because a frozen one is not stored.
    blueprint: dict[str, Any] | None = None
    partners_blueprint: dict[str, Any] | None = None
    mistakes: tuple[Mistake, ...]
    view: View = FULL_RANGE

    @property
    def in_use(self) -> list[str]:
        return [step.name for step in self.recipe.in_use.steps]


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
