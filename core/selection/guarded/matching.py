"""Which augmentations, held at one setting, turn one domain's images into another's?

Many augmentations can hide a domain by wrecking its images. Only the right one can imitate it: this is
the paper's equivariance, tested on data. The setting also says how far apart the domains lie.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import torch
from torch import Tensor
from torch.nn.functional import pad

from ...augment.apply import Draw, apply, draw
from ...augment.catalogue import CATALOGUE
from ...augment.kernel import KERNELS
from ...augment.recipe import Recipe, Step
from ...preview.descriptors import FLOOR
from .constants import (
    FINALISTS,
    HANDICAP,
    LEAST_SHARE,
    LEAST_SPARE_IMAGES,
    MAX_PARTS,
    PAIRS,
    PROMISING,
    REFINEMENTS,
    SHARES,
    SMALL_GAP,
)
from .sample import Sample
from .signal import within_class

# These steps come last, because a camera blurs the scene with its lens and then adds its sensor's noise.
LAST = ("blur", "noise")
RESAMPLING, SOFTEN = ("rotation", "scale", "shear", "crop"), "soften"


@dataclass(frozen=True)
class Move:
    """One augmentation at one setting, on one of two domains."""

    name: str
    side: int
    shares: tuple[float, ...]


Moves = tuple[Move, ...]


class _Pair:
    """Two domains, with as many images of each class on both sides."""

    def __init__(
        self, sample: Sample, domains: tuple[int, int], spreads: list[Tensor], order: Tensor, most: int
    ):
        """It takes at most `most` images of each side, in the given `order`."""
        self.sample, self.spreads = sample, spreads
        twins: list[tuple[int, tuple[int, ...]]] = []
        for label in sample.labels.unique():
            of_class = order[sample.labels[order] == label]
            sides = (of_class[sample.domains[of_class] == domain].tolist() for domain in domains)
            twins += enumerate(zip(*sides, strict=False))
        # Classes take turns to give two images each, because it takes two to tell a gap from chance.
        chosen = sorted(twins, key=lambda twin: twin[0] // 2)[:most]
        self.rows = torch.tensor([twin[1] for twin in chosen], dtype=torch.long).view(-1, 2).T
        self.labels = sample.labels[self.rows[0]].unique(return_inverse=True)[1]
        self._described: dict[tuple[int, Moves], list[Tensor]] = {}
        self._gaps: dict[Moves, float] = {}

    @property
    def is_usable(self) -> bool:
        return len(self.labels) > 0 and int((self.labels.bincount() - 1).sum()) >= LEAST_SPARE_IMAGES

    def gap(self, moves: Moves) -> float:
        if moves not in self._gaps:
            # Resampling softens an image, which is no difference of the domains, so both are softened.
            resampled = {move.side for move in moves if move.name in RESAMPLING and any(move.shares)}
            options = [moves]
            if len(resampled) == 1:
                options.append((*moves, Move(SOFTEN, 1 - min(resampled), ())))
            self._gaps[moves] = min(self._between(self._side(0, one), self._side(1, one)) for one in options)
        return self._gaps[moves]

    def _between(self, first: list[Tensor], second: list[Tensor]) -> float:
        sizes, total = self.labels.bincount(), 0.0
        for ours, theirs, spread in zip(first, second, self.spreads, strict=True):
            differences = (ours - theirs) / spread
            sums = torch.zeros(len(sizes), len(spread)).index_add_(0, self.labels, differences)
            # Multiplying only different images' differences gives the squared gap of the means without bias.
            products = sums.square().sum() - differences.square().sum()
            squared = products / (sizes * (sizes - 1)).sum() / len(spread)
            total += math.log1p(max(float(squared), 0) / SMALL_GAP)
        return total

    def _side(self, side: int, moves: Moves) -> list[Tensor]:
        moves = tuple(move for move in moves if move.side == side)
        if (side, moves) not in self._described:
            self._described[side, moves] = self.sample.described(partial(_moved, moves), self.rows[side])
        return self._described[side, moves]

    def fit(self, name: str, moves: Moves) -> Moves:
        """Gives `moves` with the best setting of this augmentation, which may be none."""
        others = tuple(move for move in moves if move.name != name)
        strength, count = CATALOGUE[name].strength, KERNELS[name].values
        if strength is None:
            return min((others, *((*others, Move(name, side, ())) for side in (0, 1))), key=self.gap)
        tries = [
            share * sign
            for share in SHARES
            for sign in (1, -1)
            if strength.at(share * sign) != strength.neutral
        ]

        def best_of(move: Move, place: int, shares: Sequence[float]) -> Move:
            before, after = move.shares[:place], move.shares[place + 1 :]
            options = [move, *(replace(move, shares=(*before, share, *after)) for share in shares)]
            return min(options, key=lambda option: self.gap((*others, option)))

        found = [others, moves]
        for side in (0, 1):
            best = Move(name, side, (0.0,) * count)
            for place in range(count):
                best = best_of(best, place, tries)
            for step in REFINEMENTS if self.gap((*others, best)) < PROMISING * self.gap(others) else ():
                for place, share in enumerate(best.shares):
                    best = best_of(best, place, [share * step, min(max(share / step, -1), 1)])
            found.append((*others, best))
        return min(found, key=self.gap)


def _moved(moves: Moves, images: Tensor) -> Tensor:
    if moves and moves[-1].name == SOFTEN:
        return _softened(_moved(moves[:-1], images))
    draws: list[Draw] = []
    for move in sorted(moves, key=lambda move: (move.name in LAST, list(CATALOGUE).index(move.name))):
        if move.shares and not any(move.shares):
            continue
        step = Step.checked(name=move.name, probability=1)
        (drawn,) = draw(Recipe(steps=(step,)), images.shape, torch.Generator().manual_seed(0))
        if strength := step.augmentation.strength:
            values = torch.tensor([float(strength.at(share)) for share in move.shares])
            drawn = replace(drawn, values=values.expand_as(drawn.values))
        draws.append(drawn)
    return apply(images, draws)


def _softened(images: Tensor) -> Tensor:
    """Softens as bilinear resampling does on average, by a variance of a sixth of a pixel on each axis."""
    padded = pad(images, (1, 1, 1, 1), mode="replicate")
    rows = padded[:, :, 1:-1].lerp((padded[:, :, 2:] + padded[:, :, :-2]) / 2, 1 / 6)
    return rows[..., 1:-1].lerp((rows[..., 2:] + rows[..., :-2]) / 2, 1 / 6)


def match(
    sample: Sample,
    untouched: list[Tensor],
    names: Sequence[str],
    generator: torch.Generator,
    per_side: int,
) -> dict[str, float]:
    """Adds the augmentation that closes most of the gap, until none closes enough.

    Gives for each the distance between the furthest domains, as a share of its reach.
    """
    spreads = [within_class(features, sample.labels).std(dim=0) + FLOOR for features in untouched]
    pairs = [
        _Pair(sample, domains, spreads, torch.randperm(len(sample), generator=generator), per_side)
        for domains in _likely_pairs(sample, untouched, spreads)
    ]
    pairs = sorted((pair for pair in pairs if pair.is_usable), key=lambda pair: -pair.gap(()))[:PAIRS]

    def gap(state: list[Moves]) -> float:
        return sum(pair.gap(moves) for pair, moves in zip(pairs, state, strict=True))

    def fitted(name: str, state: list[Moves]) -> list[Moves]:
        return [pair.fit(name, moves) for pair, moves in zip(pairs, state, strict=True)]

    state: list[Moves] = [() for _ in pairs]
    whole, parts = gap(state), list[str]()
    while len(parts) < min(MAX_PARTS, len(names)) and gap(state) > LEAST_SHARE * whole:
        # The pair that is still furthest apart picks the finalists, for all pairs to judge.
        widest, so_far = max(zip(pairs, state, strict=True), key=lambda one: one[0].gap(one[1]))
        tried = {name: widest.gap(widest.fit(name, so_far)) for name in names if name not in parts}
        options = {name: fitted(name, state) for name in sorted(tried, key=tried.__getitem__)[:FINALISTS]}
        best = min(
            options, key=lambda name: gap(options[name]) + HANDICAP * whole * bool(CATALOGUE[name].strength)
        )
        trial = options[best]
        for name in parts:
            trial = fitted(name, trial)
        if gap(state) - gap(trial) < LEAST_SHARE * whole:
            break
        state, parts = trial, [*parts, best]
    # An early part may only have stood in for a later one.
    for name in list(parts):
        rest = [tuple(move for move in moves if move.name != name) for moves in state]
        for other in parts:
            rest = rest if other == name else fitted(other, rest)
        if gap(rest) - gap(state) < LEAST_SHARE * whole:
            state, parts = rest, [other for other in parts if other != name]
    moves = [move for one in state for move in one]
    return {
        name: max((abs(share) for move in moves if move.name == name for share in move.shares), default=1)
        for name in parts
    }


def _likely_pairs(sample: Sample, untouched: list[Tensor], spreads: list[Tensor]) -> list[tuple[int, int]]:
    """Picks the pairs of domains that lie furthest apart at a glance."""
    parts = [
        within_class(one, sample.labels) / spread for one, spread in zip(untouched, spreads, strict=True)
    ]
    features = torch.cat(parts, dim=1)
    means = [features[sample.domains == domain].mean(dim=0) for domain in sample.domains.unique()]
    pairs = combinations(range(len(means)), 2)
    return sorted(pairs, key=lambda pair: -float((means[pair[0]] - means[pair[1]]).norm()))[: 2 * PAIRS]
