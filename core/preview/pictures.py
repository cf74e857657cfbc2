"""Augmented pictures to look at, made by the kernels that training runs."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ..augment.apply import Draw, apply, draw
from ..augment.recipe import Recipe, Step
from ..data.images import Pixels


@dataclass(frozen=True)
class Variant:
    pixels: Pixels
    caption: str


def as_floats(pixels: Pixels, longest_side: int | None = None) -> Tensor:
    images = torch.tensor(pixels)
    if longest_side and (shrink := longest_side / max(images.shape[2:])) < 1:
        size = [max(1, round(side * shrink)) for side in images.shape[2:]]
        images = interpolate(images, size=size, mode="bilinear", antialias=True)
    return images.contiguous() / 255


def as_pixels(images: Tensor) -> Pixels:
    return images.mul(255).round_().to(torch.uint8).numpy()


def draws_of(picture: Pixels, recipe: Recipe, count: int, seed: int) -> list[Variant]:
    copies = as_floats(picture[None]).repeat(count, 1, 1, 1)
    return _variants(copies, draw(recipe, copies.shape, torch.Generator().manual_seed(seed)))


def sweep(picture: Pixels, step: Step, count: int, seed: int) -> list[Variant]:
    """One step from the low end of its range to the high end, with whatever else it draws held still."""
    copies = as_floats(picture[None]).repeat(count, 1, 1, 1)
    always = Recipe(steps=(step.but(probability=1),))
    (drawn,) = draw(always, copies.shape, torch.Generator().manual_seed(seed))
    low, high = step.range or (0, 0)
    values = torch.linspace(low, high, count)[:, None].expand_as(drawn.values)
    extra = None if drawn.extra is None else drawn.extra[:1].expand_as(drawn.extra)
    return _variants(copies, [replace(drawn, values=values, extra=extra)])


def _variants(copies: Tensor, draws: list[Draw]) -> list[Variant]:
    def caption(row: int) -> str:
        return "\n".join(
            f"{one.step.name if len(draws) > 1 else ''} {one.describe(row)}".strip() for one in draws
        )

    return [Variant(pixels, caption(row)) for row, pixels in enumerate(as_pixels(apply(copies, draws)))]
