"""Draws a recipe's parameters, a row per image, and applies them. Any draw can be shown and replayed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import torch
from torch import Tensor

from . import colour, geometry, texture  # noqa: F401 - importing registers their kernels
from .kernel import KERNELS
from .recipe import Recipe, Step


@dataclass(frozen=True)
class Draw:
    step: Step
    applied: Tensor  # (N,), bool
    values: Tensor  # (N, K), from the step's range
    extra: Tensor | None

    def describe(self, row: int) -> str:
        """What one image drew."""
        strength, describe_extra = self.step.augmentation.strength, KERNELS[self.step.name].describe_extra
        if not self.applied[row]:
            return "off"
        if strength:
            digits = 0 if strength.increment >= 1 else 2
            return ", ".join(f"{value:z.{digits}f}{strength.unit}" for value in self.values[row].tolist())
        return describe_extra(self.extra[row]) if describe_extra and self.extra is not None else "on"


def is_geometric(step: Step) -> bool:
    return KERNELS[step.name].geometric


def draw(recipe: Recipe, shape: torch.Size, generator: torch.Generator) -> list[Draw]:
    """On the CPU, so that a seed gives the same augmentations on every device."""
    draws = []
    for step in recipe.steps:
        kernel = KERNELS[step.name]
        low, high = step.range or (0, 0)
        applied = torch.rand(shape[0], generator=generator) < step.probability
        values = low + (high - low) * torch.rand(shape[0], kernel.values, generator=generator)
        draws.append(Draw(step, applied, values, kernel.extra(shape, generator) if kernel.extra else None))
    return draws


def apply(images: Tensor, draws: Sequence[Draw]) -> Tensor:
    """`images` is (N, C, H, W), floats in 0..1, and is left unchanged.

    All geometric steps act together, at the place of the first.
    """
    moves = [one for one in draws if is_geometric(one.step)]
    for one in draws:
        if not is_geometric(one.step):
            images = _run(one, images, otherwise=images)
        elif one is moves[0]:
            identity = torch.eye(3, device=images.device)
            matrices = (_run(move, images, otherwise=identity) for move in moves)
            images = geometry.resample(images, reduce(torch.matmul, matrices))
    return images


def augment(images: Tensor, recipe: Recipe, generator: torch.Generator) -> Tensor:
    return apply(images, draw(recipe, images.shape, generator))


def _run(one: Draw, images: Tensor, otherwise: Tensor) -> Tensor:
    parameters = [tensor.to(images.device) for tensor in (one.values, one.extra) if tensor is not None]
    result = KERNELS[one.step.name].function(images, *parameters)
    if one.step.probability == 1:
        return result
    applied = one.applied.to(images.device).view(-1, *[1] * (result.ndim - 1))
    return torch.where(applied, result, otherwise)
