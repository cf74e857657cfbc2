"""Draws a recipe's parameters, a row per image, and applies them. Any draw can be shown and replayed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import torch
from torch import Tensor

# Importing a module of kernels registers them.
from . import colour, geometry, opencv, remedies, texture, tones  # noqa: F401
from .kernel import KERNELS
from .recipe import Recipe, Step

# A CPU takes this many values through a whole recipe at a time, so that they stay in its cache.
TILE_VALUES = 2**20

# This holds the table that each fitted step of a recipe has learnt, by the step's name.
Fitted = Mapping[str, Tensor]


@dataclass(frozen=True)
class Draw:
    step: Step
    applied: Tensor  # (N,), bool
    values: Tensor  # (N, K), from the step's range
    extra: Tensor | None = None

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


def stages(steps: Sequence[Step]) -> list[list[int]]:
    """The places of the steps that act together: all geometric ones where the first is, and others alone."""
    moves = [place for place, step in enumerate(steps) if is_geometric(step)]
    return sorted(filter(None, [moves, *([place] for place in range(len(steps)) if place not in moves)]))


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
        applied = torch.rand(shape[0], generator=generator) < step.probability
        table = (fitted or {})[step.name] if kernel.fit else None
        draws.append(Draw(step, applied, *kernel.draw(shape, step.range or (0, 0), generator, table)))
    return draws


def apply(images: Tensor, draws: Sequence[Draw], out: Tensor | None = None) -> Tensor:
    """`images` is (N, C, H, W), 8-bit or floats in 0..1, and is left unchanged. The result is floats."""
    steps = [one.step for one in draws]
    passes = [_pass(images, [draws[place] for place in places]) for places in stages(steps)]
    if passes and passes[0].function is geometry.move_whole_pixels:
        # Whole pixels are moved first, because that is cheapest while they are still bytes.
        images = geometry.move_whole_pixels(images, *passes.pop(0).parameters)
    if out is None:
        out = torch.empty(images.shape, device=images.device)
    tile = max(TILE_VALUES // images.shape[1:].numel() if images.is_cpu else len(images), 1)
    for start in range(0, len(images), tile):
        rows = slice(start, start + tile)
        result = place = _as_floats(images[rows], out[rows])
        for function, parameters in passes:
            result = function(result, *(one[rows] for one in parameters))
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


def _pass(images: Tensor, draws: Sequence[Draw]) -> _Pass:
    if not is_geometric((first := draws[0]).step):
        return _Pass(partial(_change, first.step), [first.applied, *first.parameters])
    matrices = reduce(torch.matmul, (_matrices(images, move) for move in draws))
    with_edge = any(KERNELS[move.step.name].fills_with_edge for move in draws)
    if not with_edge and geometry.keeps_pixels_whole(matrices):
        return _Pass(geometry.move_whole_pixels, [matrices])
    return _Pass(partial(geometry.resample, with_edge=with_edge), [matrices])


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
