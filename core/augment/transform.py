"""A recipe as a callable for the user's own training."""

import io
import pickle
from typing import Any

import cloudpickle
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..errors import LabError
from . import global_generators, own
from .albumentations_export import USUAL_SIDE, albumentations_code
from .apply import Fitted, apply, draw, fit
from .export import torchvision_code
from .one_image import as_floats, shaped_like
from .preparation import with_channels
from .recipe import Recipe
from .viewing import as_seen

# Resampling can push a few values past black and white, by up to this much.
OVERSHOOT = 0.25


class _Pickler(cloudpickle.Pickler):
    """Pickles a global generator by reference, because a copy would make every worker draw the same."""

    def persistent_id(self, thing: object) -> int | None:
        return global_generators.place_of(thing)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, place: int) -> object:
        return global_generators.SHARED[place]


class Transform:
    """Takes a Pillow image, an array, a tensor or a batch, and gives floats in 0..1 with the channels first.

    It draws from torch's global generator, which a DataLoader seeds anew for each worker and each epoch.
    """

    def __init__(
        self, recipe: Recipe, channels: int = 3, side: int = USUAL_SIDE, examples: np.ndarray | None = None
    ):
        """`channels` and `side` are the data set's. Fitted steps borrow from the bytes in `examples`."""
        recipe.check_known()
        own.check_unchanged(recipe)
        self._recipe, self._channels, self._side, self._examples = recipe, channels, side, examples

    @property
    def recipe(self) -> str:
        return self._recipe.text

    @property
    def in_use(self) -> "Transform":
        """What a model that was trained with this needs on every image that it is asked about."""
        return Transform(self._recipe.in_use, self._channels, self._side)

    def code(self, library: str = "torchvision") -> str:
        """A Python file that defines `transform` with "torchvision" or "albumentations" alone."""
        if library == "torchvision":
            return torchvision_code(self._recipe, self._channels)
        if library == "albumentations":
            return albumentations_code(self._recipe, self._channels, self._side)
        raise LabError(f"There is no code for “{library}”. Choose torchvision or albumentations.")

    def __call__(self, image: Image.Image | np.ndarray | Tensor) -> Tensor:
        if isinstance(image, Image.Image):
            image = with_channels(np.moveaxis(np.asarray(as_seen(image)), 2, 0), self._channels)
        floats = as_floats(image)
        if not (floats.min() >= -OVERSHOOT and floats.max() <= 1 + OVERSHOOT):
            raise LabError(
                f"This image’s values run from {floats.min():.3g} to {floats.max():.3g}, and floats must lie "
                "from 0 to 1. Put the recipe before any Normalize."
            )
        images = floats.clamp(0, 1).view(-1, *floats.shape[-3:])
        draws = draw(self._recipe, images.shape, torch.default_generator, self._fitted(images.shape))
        return apply(images, draws).reshape(floats.shape)

    def _fitted(self, shape: torch.Size) -> Fitted:
        """Images may differ in size, so each call fits anew, and only to an example for each image."""
        if self._examples is None:
            return {}
        drawn = self._examples[torch.randint(len(self._examples), shape[:1]).numpy()]
        return fit(self._recipe, shaped_like(torch.from_numpy(drawn) / 255, shape))

    def __repr__(self) -> str:
        return f"sda_lab.transform({self.recipe!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker cannot import a lambda or a notebook's function, so it is sent their code."""
        adopted = {step.name: own.ADOPTED[step.name] for step in self._recipe.own_steps}
        _Pickler(file := io.BytesIO()).dump(adopted)
        return vars(self) | {"adopted": file.getvalue()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, adopted in _Unpickler(io.BytesIO(state.pop("adopted"))).load().items():
            own.register(name, adopted)
        vars(self).update(state)
