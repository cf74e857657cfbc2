"""Joins the members' votes into one head, whose confidence is calibrated."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..training.discriminant import linear_layer

# A class with no training image gets this logit, so that it is never the answer.
NEVER = -1e4
# Several members err on different pictures, so their vote is this much surer than the best of them alone.
TOGETHER = 1.25
# However a test came out, a model is taken to be this much better than guessing, and no surer than this.
LEAST_LOG_ODDS, SUREST = 0.2, 0.99


def joined(
    votes: Sequence[nn.Linear], weights: Sequence[float], is_known: Tensor, expected: float
) -> nn.Linear:
    """Each vote has logits of size one on training images. `expected` is the accuracy at an unseen site.

    The logits are scaled by the log odds of the right class against any one wrong class.
    """
    right, rivals = min(max(expected, 1 - SUREST), SUREST), max(int(is_known.sum()) - 1, 1)
    scale = max(math.log(right / (1 - right) * rivals), LEAST_LOG_ODDS) * (TOGETHER if votes[1:] else 1)
    shares = [scale * weight / sum(weights) for weight in weights]
    slopes = torch.cat([share * vote.weight for share, vote in zip(shares, votes, strict=True)], dim=1)
    offsets = torch.stack([share * vote.bias for share, vote in zip(shares, votes, strict=True)]).sum(dim=0)
    return linear_layer(slopes, offsets.masked_fill(~is_known, NEVER))
