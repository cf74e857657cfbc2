"""Notices a step that does nothing to some images, or wipes them out, by looking at the pixels."""

import torch
from torch import Tensor

from ..augment.apply import apply, augment, draw, fit, is_geometric
from ..augment.recipe import Recipe, Step

DRAWS = 48
VISIBLE_CHANGE = 1.5 / 255
# An image is wiped out if it keeps less than this share of its contrast.
FLATTENED = 0.08
# An image is also wiped out if no channel of it correlates with any channel of the original by this much.
DROWNED = 0.35
WORTH_A_WARNING = 0.25


def check(images: Tensor, recipe: Recipe) -> list[str]:
    images = images[torch.arange(DRAWS) % len(images)]
    draws = draw(recipe, images.shape, torch.Generator().manual_seed(0), fit(recipe, images))
    wiped = []
    for one in draws:
        alone = apply(images, [one])
        lost = _flattened(images, alone)
        if not is_geometric(one.step):
            lost |= _drowned(images, alone)
        wiped += _wipe_warning(one.step.augmentation.title, lost)
    result = apply(images, draws)
    if wiped := wiped or _wipe_warning("The recipe as a whole", _flattened(images, result)):
        return wiped

    return [
        f"{one.step.augmentation.title} does nothing {_why_idle(one.step, images)}."
        for one in draws
        if _look_alike(result, apply(images, [other for other in draws if other is not one]))
    ]


def _why_idle(step: Step, images: Tensor) -> str:
    def spares(some: Tensor) -> bool:
        return _look_alike(some, augment(some, Recipe(steps=(step,)), torch.Generator().manual_seed(0)))

    colourful = torch.rand(DRAWS, 3, *images.shape[2:], generator=torch.Generator().manual_seed(0))
    if spares(colourful):
        return "at this range and probability"
    if not spares(images):
        return "alongside the other steps"
    is_for_colour = spares(colourful[:, :1].repeat(1, images.shape[1], 1, 1))
    is_grey = _look_alike(images, images[:, :1])
    return "to these pictures: they are grey" if is_for_colour and is_grey else "to these pictures"


def _look_alike(first: Tensor, second: Tensor) -> bool:
    return bool((first - second).abs().max() < VISIBLE_CHANGE)


def _wipe_warning(subject: str, lost: Tensor) -> list[str]:
    share = float(lost.float().mean())
    if share < WORTH_A_WARNING:
        return []
    return [
        f"{subject} wipes out {share:.0%} of these pictures: little is left to learn from. Narrow the range."
    ]


def _flattened(before: Tensor, after: Tensor) -> Tensor:
    return _contrast(after) < FLATTENED * _contrast(before)


def _contrast(images: Tensor) -> Tensor:
    return images.flatten(2).std(dim=2, correction=0).amax(dim=1)


def _drowned(before: Tensor, after: Tensor) -> Tensor:
    first, second = (
        torch.nn.functional.normalize(flat - flat.mean(dim=2, keepdim=True), dim=2)
        for flat in (before.flatten(2), after.flatten(2))
    )
    return ((first @ second.mT).abs().amax(dim=(1, 2)) < DROWNED) & (_contrast(before) > VISIBLE_CHANGE)
