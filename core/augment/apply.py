"""Draws a recipe's parameters, a row per image, and applies them. Any draw can be shown and replayed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import torch
from torch import Tensor

from . import colour, geometry, opencv, remedies, texture, tones  # noqa: F401 - importing them registers their kernels
from .kernel import KERNELS
from .recipe import Recipe, Step

# A CPU takes this many values through a whole recipe at a time, so that they stay in its cache.
TILE_VALUES = 2**20

# The table that each fitted step of a recipe has learnt, by the step's name.
Fitted = Mapping[str, Tensor]


@dataclass(frozen=True)
class Draw:
    step: Step
    applied: Tensor  # (N,), bool
    values: Tensor  # (N, K), from the step's range
    extra: Tensor | None

    def describe(self, row: int) -> str:
        """Says in a few characters which strength one image drew."""
        strength = self.step.augmentation.strength
        return strength.words(float(self.values[row, 0])) if strength else "on"

    @property
    def parameters(self) -> list[Tensor]:
        return [self.values] if self.extra is None else [self.values, self.extra]


class _Pass(NamedTuple):
    """`function(images, *parameters)` may overwrite `images`. Parameters are on the CPU, a row per image."""

    function: Callable[..., Tensor]
    parameters: list[Tensor]


def is_geometric(step: Step) -> bool:
    return KERNELS[step.name].geometric


def fit(recipe: Recipe, examples: Tensor) -> Fitted:
    """`examples` are floats on the CPU, of the size to be augmented, and never of a held-out domain."""
    return {step.name: fitter(examples) for step in recipe.steps if (fitter := KERNELS[step.name].fit)}


def draw(
    recipe: Recipe, shape: torch.Size, generator: torch.Generator, fitted: Fitted | None = None
) -> list[Draw]:
    """Draws are made on the CPU, so that a seed gives the same augmentations on every device."""
    draws = []
    for step in recipe.steps:
        kernel = KERNELS[step.name]
        low, high = step.range or (0, 0)
        applied = torch.rand(shape[0], generator=generator) < step.probability
        values = low + (high - low) * torch.rand(shape[0], kernel.values, generator=generator)
        extra: Tensor | None
        if kernel.fit:
            table = (fitted or {})[step.name]
            extra = table[torch.randint(len(table), shape[:1], generator=generator)]
        else:
            extra = kernel.extra(shape, generator) if kernel.extra else None
        draws.append(Draw(step, applied, values, extra))
    return draws


def apply(images: Tensor, draws: Sequence[Draw], out: Tensor | None = None) -> Tensor:
    """`images` is (N, C, H, W), 8-bit or floats in 0..1, and is left unchanged. The result is floats.

    All geometric steps act together, at the place of the first.
    """
    passes = _passes(images, draws)
    if passes and passes[0].function is geometry.move_whole_pixels:
        # Whole pixels are moved first, because that is cheapest while they are still bytes.
        images = geometry.move_whole_pixels(images, *passes.pop(0).parameters)
    if out is None:
        out = torch.empty(images.shape, device=images.device)
    tile = max(TILE_VALUES // images.shape[1:].numel() if images.is_cpu else len(images), 1)
    parameters_by_tile = ([one.split(tile) for one in parameters] for _, parameters in passes)
    arguments = [zip(*own, strict=True) for own in parameters_by_tile]
    for some, place in zip(images.split(tile), out.split(tile), strict=True):
        result = _as_floats(some, place)
        for (function, _), own in zip(passes, arguments, strict=True):
            result = function(result, *next(own))
        if result is not place:
            place.copy_(result)
    return out


def augment(images: Tensor, recipe: Recipe, generator: torch.Generator) -> Tensor:
    """Augments floats. Any fitted step is fitted to these same images."""
    return apply(images, draw(recipe, images.shape, generator, fit(recipe, images)))


def _as_floats(images: Tensor, out: Tensor) -> Tensor:
    if images.is_floating_point():
        return out.copy_(images)
    if not (opencv.suits(images) and opencv.suits(out)):
        return out.copy_(images).div_(255)
    opencv.write_floats(images, out)
    return out


def _passes(images: Tensor, draws: Sequence[Draw]) -> list[_Pass]:
    passes, moves = [], [one for one in draws if is_geometric(one.step)]
    for one in draws:
        if not is_geometric(one.step):
            passes.append(_Pass(partial(_change, one.step), [one.applied, *one.parameters]))
        elif one is moves[0]:
            matrices = reduce(torch.matmul, (_matrices(images, move) for move in moves))
            mover: Callable[..., Tensor] = geometry.resample
            if any(KERNELS[move.step.name].fills_with_edge for move in moves):
                mover = partial(geometry.resample, with_edge=True)
            elif geometry.keeps_pixels_whole(matrices):
                mover = geometry.move_whole_pixels
            passes.append(_Pass(mover, [matrices]))
    return passes


def _change(step: Step, images: Tensor, applied: Tensor, *parameters: Tensor) -> Tensor:
    function, parameters = KERNELS[step.name].function, tuple(one.to(images.device) for one in parameters)
    if step.probability == 1:
        return function(images, *parameters)
    changed = function(images.clone(), *parameters)
    return torch.where(applied.to(images.device)[:, None, None, None], changed, images)


def _matrices(images: Tensor, move: Draw) -> Tensor:
    matrices = KERNELS[move.step.name].function(images, *move.parameters)
    if move.step.probability == 1:
        return matrices
    return torch.where(move.applied[:, None, None], matrices, torch.eye(3))
