"""Adapts a model to a site's unlabelled pictures. The result is a model like any other, with new weights."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor, nn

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
    # These are each member's features of the pictures, as the adapted model sees them.
    features: list[Tensor]
    adaptation: Adaptation
    # If it did not go all the way, this says why.
    held_back: str = ""


def adapted(model: Model, pixels: Pixels, features: list[Tensor]) -> Adapted:
    """`features` holds each member's features of these pixels."""
    found, is_known = Adapted(model, features, "none"), model.head.bias > NEVER / 2

    def looks_even(one: Adapted) -> bool:
        return self_training.looks_even(one.model.head(torch.cat(one.features, dim=1))[:, is_known])

    # Other colours can make a network give one answer to everything. If matching them does not undo that, the
    # site is uneven, and its statistics would mislead.
    recoloured = None if looks_even(found) else _with_colours_of(model, pixels, features)
    if recoloured and looks_even(recoloured):
        found = recoloured
    if len(pixels) < LEAST_FOR_SELF_TRAINING:
        count = counted(len(pixels), "picture")
        return found._replace(held_back=f"there {'is' if len(pixels) == 1 else 'are'} only {count}")
    if not looks_even(found):
        return found._replace(held_back="the pictures seem to be mostly of one class, or to lack some")
    head = self_training.head_for(model.head, found.features, is_known)
    return Adapted(found.model.but(head), found.features, "self-training")


def _with_colours_of(model: Model, pixels: Pixels, features: list[Tensor]) -> Adapted | None:
    """A network's first batch norm sees little but colours, so it takes a differing site's statistics."""
    if len(pixels) < LEAST_FOR_COLOURS:
        return None
    described = familiarity.described(pixels, model.channels)
    # A model of an earlier release has no record of its colours, so they may have changed.
    if model.familiar is not None and not any(familiarity.changed_colours(model.familiar, described)):
        return None
    members = {
        at: one for at, one in enumerate(model.members) if not one.is_frozen and batch_norms(one.encoder)
    }
    model, features = model.but(model.head), [*features]
    for place, member in members.items():
        model.members[place].encoder = _renewed(model, member, pixels)
        features[place] = model.features_by(model.members[place], pixels)
    return Adapted(model, features, "colours") if members else None


def _renewed(model: Model, member: Member, pixels: Pixels) -> nn.Sequential:
    encoder = copy.deepcopy(member.encoder)
    images = model.inputs(member, pixels[: max(BATCH_PIXELS // member.working_side**2, 2)])
    norm = batch_norms(encoder)[0].train()
    norm.momentum = 1
    encoder(member.prepared(images))
    return encoder.eval()
