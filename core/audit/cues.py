"""Things about a picture that should say little of its class, each as a few plain measures.

Images are (N, C, side, side) in 0..1. `hidden` names corners that hold a mark, and are not looked at.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..balance import Floats


@dataclass(frozen=True)
class Cue:
    # The subject is the cue's name in a sentence.
    subject: str
    advice: str
    # What is pictured may really have such a cue, so it is a shortcut only if the sites disagree on it.
    may_be_real: bool = False


BORDER = Cue("the border", "Crop the border away from all pictures alike.")
BACKGROUND = Cue(
    "the background", "Crop closer to the subject, or collect each class in front of the same backgrounds."
)
CORNER = Cue("a corner", "Cover that corner in all pictures, or crop it away.")
COLOUR = Cue(
    "the subject’s colour",
    "Train with hue or greyscale augmentation, and see whether a left-out site gains.",
    True,
)


class Measure(NamedTuple):
    cue: Cue
    # The detail says where or what is measured, as in "the top left".
    detail: str
    values: Floats
    # A difference between classes of less than this is too faint to matter, however regular it is.
    least: float
    # The part tells apart the measures of one detail, such as its red and its green.
    part: int = 0


# About five grey levels can just be seen on a flat area, and a mark or a colour must stand out more.
FLAT, TEXTURE, MARK, SUBJECT, LARGE_MARK = 0.02, 0.008, 0.04, 0.06, 0.1
# So many quarter turns put each side at the top, or each corner at the top left.
SIDES = {"top": 0, "right": 1, "bottom": 2, "left": 3}
CORNERS = {"the top left": 0, "the top right": 1, "the bottom right": 2, "the bottom left": 3}
GRAIN = "its texture"

# A mark reaches no further into the picture than this share of its side.
CORNER_REACH = 3 / 8

Corners = Collection[str]


def _in_view(side: int, hidden: Corners) -> NDArray[np.bool_]:
    """Which pixels lie outside the hidden corners."""
    is_seen, size = np.ones((side, side), bool), int(CORNER_REACH * side)
    for name, turns in CORNERS.items():
        if name in hidden:
            np.rot90(is_seen, turns)[:size, :size] = False
    return is_seen


def inner_colours(images: Floats, hidden: Corners) -> Floats:
    """The colour of the part that is clear of both a border and a centred subject."""
    axis = np.abs(np.linspace(-1, 1, images.shape[2]))
    is_clear = (np.maximum(axis[:, None], axis) < 0.72) & (np.hypot(axis[:, None], axis) > 0.75)
    return np.median(images[:, :, is_clear & _in_view(images.shape[2], hidden)], axis=2)


def inner_background(images: Floats, hidden: Corners) -> list[Measure]:
    return _each(BACKGROUND, "its colour", _with_tints(inner_colours(images, hidden)), FLAT)


def _each(cue: Cue, detail: str, columns: Floats, least: float) -> list[Measure]:
    return [Measure(cue, detail, column, least, part) for part, column in enumerate(columns.T)]


def _with_tints(colours: Floats) -> Floats:
    """A faint tint shows only in the differences between channels, where the pictures' light varies."""
    return np.concatenate([colours, colours - colours.mean(axis=1, keepdims=True)], axis=1)


def edges(images: Floats, hidden: Corners, depths: Sequence[int] = ()) -> list[Measure]:
    """Medians keep a subject that touches an edge from counting."""
    found, side = [], images.shape[2]
    for name, turns in SIDES.items():
        view, is_seen = np.rot90(images, turns, (2, 3)), np.rot90(_in_view(side, hidden), turns)[0]
        for row in depths or (0, max(side // 16, 1)):
            colours = np.median(view[:, :, row, is_seen], axis=2)
            found += _each(BORDER, f"the {name} edge", _with_tints(colours), FLAT)
    return found


def textures(images: Floats, hidden: Corners) -> list[Measure]:
    found, side = [], images.shape[2]
    for turns in SIDES.values():
        strip = np.rot90(images, turns, (2, 3))[:, :, : 2 * max(side // 16, 1) + 1].mean(axis=1)
        slopes = np.abs(np.diff(strip[:, :, np.rot90(_in_view(side, hidden), turns)[0]], axis=2))
        found.append(Measure(BACKGROUND, GRAIN, np.quantile(slopes, 0.75, axis=(1, 2)), TEXTURE))
    return found


def corners(images: Floats) -> list[Measure]:
    found, side = [], images.shape[2]
    for name, turns in CORNERS.items():
        view = np.rot90(images, turns, (2, 3))
        for size in (side // 8, side // 5, side * 2 // 7, int(CORNER_REACH * side)):
            # A subject that reaches into the corner crosses this line around it, and a mark does not.
            line = np.concatenate([view[:, :, size, : size + 1], view[:, :, :size, size]], axis=2)
            patch = view[:, :, :size, :size]
            ground = np.median(line, axis=2)
            high, low = line.max(axis=2), line.min(axis=2)
            # So far in, a subject may cover most of the line, and its median is then not the ground.
            floor, ceiling = (low, high) if size > side * 2 // 7 else (ground, ground)
            above = patch.max(axis=(2, 3)) - high - (high - floor)
            below = low - patch.min(axis=(2, 3)) - (ceiling - low)
            found += _each(CORNER, name, np.concatenate([above, below], axis=1).clip(0), MARK)
            # On a busy background no single pixel stands out, but the very tip's mean does.
            if size == side // 8:
                found += _each(CORNER, name, patch.mean(axis=(2, 3)) - ground, MARK)
        # A large mark has no ground around the tip, but it sets its corner apart from both next ones.
        own, *others = (
            np.rot90(view, turn, (2, 3))[:, :, : side // 5, : side // 5].mean(axis=(2, 3))
            for turn in (0, 1, 3)
        )
        found += _each(CORNER, name, own - np.median([own, *others], axis=0), LARGE_MARK)
    return found


def subject(images: Floats, hidden: Corners) -> list[Measure]:
    """The subject is what differs most from the edges, so that its size has no say in its colour."""
    side = images.shape[2]
    depths, is_seen = np.minimum(np.arange(side), np.arange(side)[::-1]), _in_view(side, hidden)
    depths = np.minimum(depths[:, None], depths)
    rim, middle = (images[:, :, is_seen & part] for part in (depths == 0, depths >= side // 6))
    apart = np.linalg.norm(middle - np.median(rim, axis=2, keepdims=True), axis=1, keepdims=True)
    is_subject = apart >= 0.7 * np.quantile(apart, 0.99, axis=2, keepdims=True)
    colours = (middle * is_subject).sum(axis=2) / is_subject.sum(axis=2)
    tints = _each(COLOUR, "", _with_tints(colours)[:, colours.shape[1] :], SUBJECT)
    return [*tints, Measure(COLOUR, "", colours.mean(axis=1), 2 * SUBJECT, len(tints))]
