"""Augmented pictures to look at, made by the kernels that training runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ..augment.apply import Draw, apply, draw, fit
from ..augment.recipe import Recipe, Step
from ..data.images import ImageSet, Pixels
from ..data.splits import sample

PICTURED_DOMAINS, MOST_EXAMPLES = 3, 32


def as_floats(pixels: Pixels, longest_side: int | None = None) -> Tensor:
    images = torch.tensor(pixels)
    if longest_side and (shrink := longest_side / max(images.shape[2:])) < 1:
        size = [max(1, round(side * shrink)) for side in images.shape[2:]]
        images = interpolate(images, size=size, mode="bilinear", antialias=True)
    return images.contiguous() / 255


def as_pixels(images: Tensor) -> Pixels:
    return images.mul(255).round_().to(torch.uint8).numpy()


def draws_of(
    picture: Pixels, recipe: Recipe, count: int, seed: int, examples: Sequence[Pixels] = ()
) -> Pixels:
    """A fitted step is fitted to the `examples`."""
    return as_pixels(apply(*_drawn(picture, recipe, count, seed, examples)))


def sweep(
    picture: Pixels, step: Step, count: int, seed: int, examples: Sequence[Pixels] = ()
) -> list[tuple[Pixels, str]]:
    """One step from the low end of its range to the high end, with whatever else it draws held still."""
    copies, (drawn,) = _drawn(picture, Recipe(steps=(step.but(probability=1),)), count, seed, examples)
    low, high = step.range or (0, 0)
    values = torch.linspace(low, high, count)[:, None].expand_as(drawn.values)
    extra = None if drawn.extra is None else drawn.extra[:1].expand_as(drawn.extra)
    drawn = replace(drawn, values=values, extra=extra)
    return [(pixels, drawn.describe(row)) for row, pixels in enumerate(as_pixels(apply(copies, [drawn])))]


def _drawn(
    picture: Pixels, recipe: Recipe, count: int, seed: int, examples: Sequence[Pixels]
) -> tuple[Tensor, list[Draw]]:
    """Copies of the picture, and the recipe's draws for them."""
    copies, fitted = as_floats(picture[None]).repeat(count, 1, 1, 1), None
    if recipe.is_fitted:
        # Pictures that a user drops in can be of any shape, so each example is given that of `picture`.
        size = picture.shape[1:]
        others = [interpolate(as_floats(one[None]), size, mode="bilinear") for one in examples or [picture]]
        fitted = fit(recipe, torch.cat(others))
    return copies, draw(recipe, copies.shape, torch.Generator().manual_seed(seed), fitted)


def on_each_domain(images: ImageSet, recipe: Recipe, draws: int) -> dict[int, list[Pixels]]:
    """For each of the first few domains, one of its images and then some draws of it."""
    examples = sample(images, 4, seed=0)
    shown = {}
    for domain in np.unique(examples.domains)[:PICTURED_DOMAINS].tolist():
        picture = examples[examples.domains == domain].pixels()[0]
        variants = draws_of(picture, recipe, draws, domain, [*examples[:MOST_EXAMPLES].pixels()])
        shown[domain] = [picture, *variants]
    return shown
