"""A model is an ensemble: each member turns pictures into features, and one linear head reads them all.

The members' weights in the vote, any adaptation and the calibration are all in that head. Downloaded models
carry this file's source, after that of the files which it imports.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..augment.preparation import IN_USE, mean_over_views, resized, with_channels
from ..training.backbone import Backbone, head, load_weights, skeleton
from ..training.scratch import from_scratch

# A card, and each of its `members`, as plain data.
About = dict[str, Any]


def without_head(network: nn.Sequential) -> tuple[nn.Sequential, nn.Linear | None]:
    """Parts a network from its last linear layer, if it ends in one. No other weight changes its name."""
    *body, last = network
    if isinstance(last, nn.Sequential):
        rest, linear = without_head(last)
        return nn.Sequential(*body, rest), linear
    return (nn.Sequential(*body), last) if isinstance(last, nn.Linear) else (network, None)


class Member(nn.Module):
    def __init__(self, about: About, encoder: nn.Sequential):
        super().__init__()
        self.encoder, self.side, self.is_frozen = encoder, about["fed_side"], about["is_frozen"]
        self.in_use, self.views = about["in_use"], about["views"]
        self.working_side = encoder[0].side if isinstance(encoder[0], Backbone) else self.side

    def prepared(self, images: Tensor) -> Tensor:
        for name in self.in_use:
            images = IN_USE[name](images)
        return images

    def forward(self, images: Tensor) -> Tensor:
        """The head is linear, so views can be averaged before it."""
        return mean_over_views(self.encoder, self.prepared(images), self.views)


class Ensemble(nn.Module):
    def __init__(self, about: About, encoders: Sequence[nn.Sequential], linear: nn.Linear):
        super().__init__()
        self.members, self.head = [*map(Member, about["members"], encoders)], linear
        self.channels = about["channels"]
        # Torch finds the weights of the members only in a list of its own kind.
        self.registered = nn.ModuleList(self.members)
        self.eval().requires_grad_(False)

    def inputs(self, member: Member, pixels: np.ndarray) -> Tensor:
        """`pixels` is (N, 3, side, side) bytes, at the side at which the training images were stored."""
        return resized(with_channels(pixels, self.channels).copy(), member.side) / 255

    def forward(self, pixels: np.ndarray) -> Tensor:
        return self.head(torch.cat([member(self.inputs(member, pixels)) for member in self.members], dim=1))


def parts_of(
    about: About, weights: dict[str, Tensor], lent: Callable[[About], Backbone | None] = lambda _: None
) -> tuple[list[nn.Sequential], nn.Linear]:
    """Builds the encoders and the head. `lent` gives a member's backbone if the weights do not hold it."""
    encoders, classes = [], len(about["classes"])
    for place, member in enumerate(about["members"]):
        side, experts, prefix = member["side"], member["experts"], f"members.{place}."
        backbone = lent(member) or (member["blueprint"] and skeleton(member["blueprint"], side))
        if not backbone:
            network = from_scratch(
                member["network"], about["channels"], side, classes, member["hidden"], experts
            )
        elif member["network"] == "discriminant":
            network = nn.Sequential(backbone)
        else:
            network = nn.Sequential(backbone, head(backbone.width, classes, experts))
        encoders.append(encoder := without_head(network)[0])
        own = {name.removeprefix(prefix): one for name, one in weights.items() if name.startswith(prefix)}
        load_weights(nn.Sequential(nn.Identity(), *encoder[1:]) if member["pretrained"] else encoder, own)
    linear = nn.Linear(weights["head.weight"].shape[1], classes)
    linear.load_state_dict({name: weights[f"head.{name}"] for name in ("weight", "bias")})
    return encoders, linear
