"""Within one site, pictures of a class look alike, so each can be voted on by the others' labels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..training.discriminant import linear_layer, spreads

# A site looks even if its classes, counted by the entropy of their shares, reach this far from one to all.
EVEN = 2 / 3
# Its largest class must also have under this share, because a model's mistakes make a site of two classes
# look far more even than it is.
LARGEST = 0.65
# A class that is rarely named is weighed as if it had this share of an even mix. Otherwise a few mistakes
# would stand for a class that the site lacks.
RAREST = 0.2
ROUNDS = 5
# The pictures vote through a ridge regression with the first penalty. The head learns to repeat the outcome
# under the second, which is lighter.
PENALTY, REPEATING_PENALTY = 1.0, 0.1


def looks_even(logits: Tensor) -> bool:
    """At an uneven site, a large class would outvote the rest, or be shared out among absent ones."""
    classes = logits.shape[1]
    shares = logits.argmax(dim=1).bincount(minlength=classes) / len(logits)
    has_enough_classes = torch.special.entr(shares).sum().exp() - 1 > EVEN * (classes - 1)
    return bool(has_enough_classes and shares.max() < LARGEST)


def scales(features: Sequence[Tensor]) -> Tensor:
    """These give every member's features an equal part, and each picture's together a length of about one."""
    return torch.cat([1 / spreads(one) / (one.shape[1] * len(features)) ** 0.5 for one in features])


def head_for(head: nn.Linear, features: Sequence[Tensor], is_known: Tensor) -> nn.Linear:
    """`features` holds each member's, for the site's pictures."""
    joined, scale = torch.cat([*features], dim=1), scales(features)
    centre, own = joined.mean(dim=0), _with_nearer_says(head.weight[is_known], features)
    logits, embedded = ((joined - centre) @ own.T).double(), ((joined - centre) * scale).double()
    gram = embedded @ embedded.T
    # A picture's own label must not vouch for it, or wrong answers would come out sure. So the head repeats
    # the votes that were taken without each picture.
    change = voted(logits, gram) - logits / 2
    duals = torch.linalg.solve(gram + REPEATING_PENALTY * torch.eye(len(gram)), change - change.mean(dim=0))
    weight, bias = head.weight.clone(), head.bias.clone()
    weight[is_known] = own / 2 + (duals.T @ embedded).float() * scale
    bias[is_known] = change.mean(dim=0).float() - weight[is_known] @ centre
    return linear_layer(weight, bias)


def _with_nearer_says(slopes: Tensor, features: Sequence[Tensor]) -> Tensor:
    """Each member's say becomes the square root of what it was, and the vote as a whole keeps its size.

    A member often fails at a left-out site only by leaning towards one class, which adapting takes away.
    """
    blocks = slopes.split([one.shape[1] for one in features], dim=1)
    votes = torch.stack([(one - one.mean(dim=0)) @ own.T for one, own in zip(features, blocks, strict=True)])
    factors = votes.norm(dim=(1, 2)).clamp_min(1e-6).rsqrt()
    factors *= votes.sum(dim=0).norm() / torch.tensordot(factors, votes, 1).norm().clamp_min(1e-6)
    return torch.cat([factor * own for factor, own in zip(factors, blocks, strict=True)], dim=1)


def voted(logits: Tensor, gram: Tensor) -> Tensor:
    """The mean of the other pictures' vote and the model's, without its leaning at this site."""
    classes, outcome = logits.shape[1], logits
    for _ in range(ROUNDS):
        labels = outcome.argmax(dim=1)
        # Weighing the classes alike keeps the site's mix of them out of both votes.
        weights = 1 / (labels.bincount(minlength=classes) / len(labels)).clamp_min(RAREST / classes)[labels]
        weights = (weights / weights.mean()).double()
        own, targets = (
            one - weights @ one / len(one) for one in (logits, torch.eye(classes).double()[labels])
        )
        others = by_the_others(gram, targets, weights)
        outcome = (own + others * own.norm() / others.norm().clamp_min(1e-12)) / 2
    return outcome


def by_the_others(gram: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Each row's prediction by a weighted ridge regression that leaves that row out."""
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram + (PENALTY / weights).diag()))
    return targets - inverse @ targets / inverse.diag()[:, None]
