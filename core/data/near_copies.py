"""Finds pictures that are one picture, resized or compressed again.

A coarse outline of each picture proposes pairs, and each pair is then compared closely. Looking alike is not
enough: in a crowd of similar digits or cells, a pair must be far closer than the rest of the crowd.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .images import Indices, Pixels

Floats = NDArray[np.float32]

GREY = np.array([0.299, 0.587, 0.114], np.float32)
# An outline holds this many cosines each way, which even a much smaller copy keeps.
WAVES = 8
# The distances are between outlines of length 1. Pairs beyond the first are never compared, and pairs within
# the second are compared however crowded they are, because the crowd may consist of copies.
FARTHEST, SURELY_NEAR = 0.3, 0.03
# A pair is compared if its distance is at most this share of that to the last of these many neighbours.
SHARE_OF_CROWD, CROWD = 0.3, 12
# Neighbours are sought within parts of this size, and the pictures are divided in this many ways.
PART, DIVISIONS = 1024, 6
# A picture that has failed this many comparisons gets no more, which bounds the time.
MOST_FAILURES = 3
PIXELS_AT_ONCE = 2**22

COMPARED_SIDE, LEAST_COMPARED_WAVES = 64, 12
# The limits below are in grey levels, except those that are ratios.
LEAST_DETAIL = 3
MOST_TINT, TINT_OVER_CONTRAST = 3, 0.04
MOST_SPREAD, MOST_SPREAD_OVER_CONTRAST = 5.5, 0.35
MOST_SPOT, SPOT_OVER_SPREAD = 6, 7
LEAST_GRAIN, LIKE_GRAIN, LEAST_SHARED_GRAIN = 0.9, 0.7, 0.2


def find(store: Pixels, rows: Indices, progress: Callable[[float], None]) -> list[tuple[int, int]]:
    """Pairs each of the `rows` of `store` that is a near copy with the first row of that picture."""
    from scipy.cluster.hierarchy import DisjointSet  # It is slow to load, and a finished cache needs none.

    pairs = rows[_proposed(_outlines(store, rows, progress))].tolist()
    pictures, failures = DisjointSet(row for pair in pairs for row in pair), Counter[int]()
    for done, (one, other) in enumerate(pairs):
        if done % 1000 == 0:
            progress(0.5 + done / len(pairs) / 2)
        if max(failures[one], failures[other]) < MOST_FAILURES and not pictures.connected(one, other):
            if are_copies(store[one], store[other]):
                pictures.merge(one, other)
            else:
                failures.update((one, other))
    return sorted((row, first) for first, *others in map(sorted, pictures.subsets()) for row in others)


@cache
def _cosines(side: int, count: int) -> Floats:
    """The first rows of the cosine transform, scaled so that its results do not grow with the side."""
    waves = np.cos(np.pi * np.arange(count)[:, None] * (np.arange(side) + 0.5) / side)
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True) / side**0.5).astype(np.float32)


def _outlines(store: Pixels, rows: Indices, progress: Callable[[float], None]) -> Floats:
    side = store.shape[2]
    cosines, step = _cosines(side, WAVES), max(PIXELS_AT_ONCE // side**2, 1)
    # Without these weights, the few slowest waves would decide everything.
    weights = np.hypot(*np.mgrid[:WAVES, :WAVES]).ravel() ** 0.5
    outlines = np.empty((len(rows), WAVES**2), np.float32)
    for start in range(0, len(rows), step):
        progress(start / len(rows) / 2)
        waves = cosines @ store[rows[start : start + step]].astype(np.float32) @ cosines.T
        found = GREY @ waves.reshape(len(waves), 3, -1) * weights
        outlines[start : start + step] = found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-3)
    return outlines


def _parts(outlines: Floats, places: Indices, rng: np.random.Generator) -> Iterator[Indices]:
    """Halves the pictures along random directions, which seldom parts two that are close."""
    if len(places) <= PART:
        yield places
        return
    heights = outlines[places] @ rng.standard_normal(outlines.shape[1], np.float32)
    for half in np.array_split(places[heights.argsort()], 2):
        yield from _parts(outlines, half, rng)


def _proposed(outlines: Floats) -> Indices:
    """The pairs of places that are worth comparing, closest first."""
    count, rng = len(outlines), np.random.default_rng(0)
    # No two outlines are further apart than 2, which stands for the crowd in a set too small to have one.
    reach, found = np.full(count, 2, np.float32), np.empty(0, np.int64)
    for _ in range(DIVISIONS if count > PART else 1):
        keys = [found]
        for places in _parts(outlines, np.arange(count), rng):
            distances = np.sqrt(np.maximum(2 - 2 * outlines[places] @ outlines[places].T, 0))
            np.fill_diagonal(distances, 2)
            nearest = distances.argpartition(min(CROWD, len(places)) - 1)[:, :CROWD]
            distances = np.take_along_axis(distances, nearest, 1)
            reach[places] = np.minimum(reach[places], distances[:, -1])
            own, rank = np.nonzero(distances <= _limit(reach[places])[:, None])
            keys.append(np.array([count, 1]) @ np.sort([places[own], places[nearest[own, rank]]], axis=0))
        found = np.unique(np.concatenate(keys))
    pairs = np.stack(np.divmod(found, count), axis=1)
    distances = np.concatenate(
        [
            np.linalg.norm(outlines[some[:, 0]] - outlines[some[:, 1]], axis=1)
            for some in np.array_split(pairs, len(pairs) // 2**16 + 1)
        ]
    )
    order = distances.argsort(kind="stable")
    return pairs[order[(distances <= _limit(reach[pairs].min(axis=1)))[order]]]


def _limit(reach: Floats) -> Floats:
    return np.clip(SHARE_OF_CROWD * reach, SURELY_NEAR, FARTHEST)


def are_copies(one: Pixels, other: Pixels) -> bool:
    """Whether blurring and the noise of compression explain all that differs between two RGB pictures."""
    pair = np.stack([_reduced(one), _reduced(other)])
    greys = pair @ GREY
    # Two pictures that are nearly blank have nothing to tell whether they are the same one.
    if np.quantile(abs(greys[0] - np.median(greys[0])), 0.98) < LEAST_DETAIL:
        return False
    return _have_one_colour(pair) and _differ_by_blur(greys) and not _have_own_grains(greys)


def _reduced(pixels: Pixels) -> Floats:
    side = min(pixels.shape[1], COMPARED_SIDE)
    image = Image.fromarray(np.moveaxis(pixels, 0, 2)).resize((side, side), Image.Resampling.BOX)
    return np.asarray(image, np.float32)


def _have_one_colour(pair: Floats) -> bool:
    """JPEG keeps colours only coarsely, so only the mean colour and its slowest changes are compared."""
    cosines = _cosines(pair.shape[1], 2)
    tint = abs(cosines @ np.moveaxis(pair[0] - pair[1], 2, 0) @ cosines.T).max()
    return bool(tint <= MOST_TINT + TINT_OVER_CONTRAST * pair[0].std(axis=(0, 1)).max())


def _differ_by_blur(greys: Floats) -> bool:
    """The sharper picture is softened to fit the other. What then differs must be faint and widely spread."""
    side = greys.shape[1]
    count = max(side // 3, LEAST_COMPARED_WAVES)
    cosines, speeds = _cosines(side, count), (np.mgrid[:count, :count] ** 2).sum(axis=0).ravel() / count**2
    waves = (cosines @ greys @ cosines.T).reshape(2, -1) * (speeds > 0)
    soft, sharp = waves[np.argsort(waves**2 @ speeds)]
    blurs = np.stack([sharp * speeds, sharp * speeds**2], axis=1)
    left = soft - sharp - blurs @ np.linalg.lstsq(blurs, soft - sharp)[0]
    spread, spot = np.linalg.norm(left), abs(cosines.T @ left.reshape(count, count) @ cosines).max() * side**2
    return bool(
        spread <= min(MOST_SPREAD, MOST_SPREAD_OVER_CONTRAST * float(np.linalg.norm(soft)))
        and spot <= MOST_SPOT + SPOT_OVER_SPREAD * spread
    )


def _have_own_grains(greys: Floats) -> bool:
    """A copy keeps a picture's grain or smooths it away. Only another exposure has a grain of its own."""
    grains = np.diff(np.diff(greys, axis=1), axis=2).reshape(2, -1) / 2
    faint, strong = np.sort(np.median(abs(grains), axis=1))
    if faint < max(LEAST_GRAIN, LIKE_GRAIN * strong):
        return False
    return bool(np.sign(grains).prod(axis=0).mean() < LEAST_SHARED_GRAIN)
