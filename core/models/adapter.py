"""Adapts a model to a site's unlabelled pictures. The result is a model like any other, with new weights."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..augment.preparation import IN_USE
from ..data.images import Pixels
from ..training.algorithm import batch_norms
from ..words import counted
from . import familiarity, self_training
from .ensemble import Member
from .model import Model
from .predictions import Adaptation
from .voting import NEVER

# Colours can be matched from a handful of pictures, but self-training needs several of each class.
LEAST_FOR_COLOURS, LEAST_FOR_SELF_TRAINING = 8, 40
# Batch-norm statistics come from one batch of at most this many pixels.
BATCH_PIXELS = 2**20


class Adapted(NamedTuple):
    model: Model
    adaptation: Adaptation
    # If it did not go all the way, this says why.
    held_back: str = ""


def adapted(model: Model, pixels: Pixels, features_of: Callable[[Model], list[Tensor]]) -> Adapted:
    """`features_of` gives each member's features of these pixels."""
    features, is_known = features_of(model), model.head.bias > NEVER / 2
    adaptation: Adaptation = "none"

    def looks_even(model: Model, features: list[Tensor]) -> bool:
        return self_training.looks_even(model.head(torch.cat(features, dim=1))[:, is_known])

    # Other colours can make a network give one answer to everything. If matching them does not undo that, the
    # site is uneven, and its statistics would mislead.
    recoloured = None if looks_even(model, features) else _with_colours_of(model, pixels)
    if recoloured and looks_even(recoloured, renewed := features_of(recoloured)):
        model, features, adaptation = recoloured, renewed, "colours"
    if len(pixels) < LEAST_FOR_SELF_TRAINING:
        count = counted(len(pixels), "picture")
        return Adapted(model, adaptation, f"there {'is' if len(pixels) == 1 else 'are'} only {count}")
    if not looks_even(model, features):
        return Adapted(model, adaptation, "the pictures seem to be mostly of one class, or to lack some")
    return Adapted(model.but(head=self_training.head_for(model.head, features, is_known)), "self-training")


def _with_colours_of(model: Model, pixels: Pixels) -> Model | None:
    """A network's first batch norm sees little but colours, so it takes a differing site's statistics."""
    if len(pixels) < LEAST_FOR_COLOURS:
        return None
    described = familiarity.described(pixels, model.channels)
    # A model of an earlier release has no record of its colours, so they may have changed.
    if model.familiar is not None and not any(familiarity.changed_colours(model.familiar, described)):
        return None
    learning = [one for one in model.members if not one.is_frozen and batch_norms(one.encoder)]
    encoders = [_renewed(model, one, pixels) if one in learning else one.encoder for one in model.members]
    return model.but(encoders=encoders) if learning else None


def _renewed(model: Model, member: Member, pixels: Pixels) -> nn.Sequential:
    encoder = copy.deepcopy(member.encoder)
    images = model.inputs(member, pixels[: max(BATCH_PIXELS // member.working_side**2, 2)])
    for name in member.in_use:
        images = IN_USE[name](images)
    norm = batch_norms(encoder)[0].train()
    norm.momentum = 1
    encoder(images)
    return encoder.eval()
