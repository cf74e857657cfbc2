"""Whether pictures are like those that a model learnt from. What a model keeps for this shows no picture."""

from collections.abc import Iterator

import torch
from torch import Tensor

from ..augment.preparation import resized, with_channels
from ..data.images import Pixels
from ..preview.descriptors import ASPECTS, describe
from ..preview.traits import NOTICEABLE, traits
from ..words import listing

# A model keeps descriptions of this many training images, made at this side.
IMAGES, SIDE, AT_ONCE = 600, 32, 1024
# A stranger lies this many times as far from the training images as they ever do from each other, and this
# many median deviations further than its site's pictures usually do.
FURTHER, DEVIATIONS = 1.5, 6
# A description begins with these traits. Each has its words for less and for more.
COLOURS = (
    ("light", "darker", "brighter"),
    ("saturation", "greyer", "more vivid"),
    ("cast", "more blue-green", "redder"),
    ("cast", "bluer", "greener"),
)
# A site's colours have changed if its usual picture lies beyond all but this share of the training images.
TAIL = 0.025


def described(pixels: Pixels, channels: int) -> Tensor:
    parts = []
    for start in range(0, len(pixels), AT_ONCE):
        some = pixels[start : start + AT_ONCE]
        some = with_channels(some, channels) if some.shape[1] > channels else some
        images = resized(some.copy(), min(pixels.shape[2], SIDE)) / 255
        # The layout is left out, because it holds a thumbnail.
        aspects = [one for name, one in zip(ASPECTS, describe(images), strict=True) if name != "layout"]
        found = traits(images)
        parts.append(torch.column_stack([found.light, found.saturation, found.cast, *aspects]))
    return torch.cat(parts)


def strangers(familiar: Tensor, new: Tensor) -> list[int]:
    """A difference that the whole site shares makes no picture a stranger."""
    spread = familiar.std(dim=0)
    # A measure that hardly varies among the training images must not decide by itself.
    spread += spread.mean() / 2 + 1e-6
    known = familiar / spread
    among_them = torch.cdist(known, known).fill_diagonal_(torch.inf).amin(dim=1)
    distances = torch.cat([torch.cdist(part / spread, known).amin(dim=1) for part in new.split(AT_ONCE)])
    usual = distances.median()
    far = usual + DEVIATIONS * (distances - usual).abs().median()
    return (distances > max(float(far), FURTHER * float(among_them.quantile(0.99)))).nonzero()[:, 0].tolist()


def warnings(familiar: Tensor | None, new: Tensor) -> tuple[str, ...]:
    if familiar is None or not (changes := listing(changed_colours(familiar, new))):
        return ()
    return (f"These pictures are {changes} than nearly all that the model learnt from, so check its labels.",)


def changed_colours(familiar: Tensor, new: Tensor) -> Iterator[str]:
    for known, own, (trait, less, more) in zip(familiar.T, new.T, COLOURS, strict=False):
        margin = NOTICEABLE[trait] / 2
        if own.median() < known.quantile(TAIL) - margin:
            yield less
        elif own.median() > known.quantile(1 - TAIL) + margin:
            yield more
