"""One picture in memory, as the numbers of a file that would hold it."""

import io
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image

from ...augment.viewing import as_seen, eight_bits
from ...errors import LabError
from ..formats.view import OVERSHOOT
from ..imports.readers.arrays import MOST_CHANNELS


def is_path(thing: object) -> bool:
    return isinstance(thing, str | PathLike)


def dimensions(thing: object) -> int:
    """A Pillow image or a path counts as a grey picture's two, and whatever is no array as none."""
    return 2 if isinstance(thing, Image.Image) or is_path(thing) else getattr(thing, "ndim", 0)


def has_pixels(thing: object) -> bool:
    return dimensions(thing) > 1 and not is_path(thing)


def as_numpy(thing: Any) -> np.ndarray:
    if hasattr(thing, "detach"):
        thing = thing.detach().cpu()
        # NumPy has no bfloat16.
        return (thing.float() if thing.is_floating_point() else thing).numpy()
    return np.asarray(thing)


def values_of(picture: Any) -> np.ndarray:
    """Gives (height, width, bands), as bytes unless they are whole numbers of a deeper type."""
    if isinstance(picture, Image.Image):
        picture = _of_pillow(picture)
    elif dimensions(picture) not in (2, 3):
        what = (
            f"has the shape {tuple(picture.shape)}" if dimensions(picture) else f"is {type(picture).__name__}"
        )
        raise LabError(
            f"It {what}. An image is a Pillow image, a path, or an array or tensor with a height, a width "
            "and maybe channels."
        )
    values = _bands_last(as_numpy(picture))
    if values.dtype.kind not in "uifb" or not values.size:
        raise LabError(f"It holds {values.dtype if values.size else 'nothing'}, and not brightnesses.")
    if values.dtype.kind == "b":
        values = values * np.uint8(255)
    return np.ascontiguousarray(_of_floats(values) if values.dtype.kind == "f" else values)


def as_file(values: np.ndarray) -> bytes:
    """An ordinary picture becomes a PNG. Deeper ones and further bands go to the reader of arrays."""
    file = io.BytesIO()
    if values.dtype == np.uint8 and values.shape[2] in (1, 3):
        Image.fromarray(values[..., 0] if values.shape[2] == 1 else values).save(file, "PNG")
    else:
        np.save(file, values[None])
    return file.getvalue()


def _of_pillow(image: Image.Image) -> np.ndarray:
    try:
        if image.mode.startswith(("I", "F")):
            return np.asarray(image)[..., None]
        seen = np.asarray(as_seen(image))
    except (OSError, ValueError) as error:
        raise LabError(f"Pillow cannot read it: {str(error).rstrip('.')}.") from None
    return seen[..., :1] if Image.getmodebase(image.mode) == "L" else seen


def _bands_last(values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        return values[..., None]
    first, middle, last = values.shape
    if first <= MOST_CHANNELS < last:
        return np.moveaxis(values, 0, -1)
    if first > MOST_CHANNELS and last < min(first, middle):
        return values
    raise LabError(
        f"It has the shape {values.shape}, so there is no telling which axis holds the channels. Up to "
        f"{MOST_CHANNELS} may come first. More must come last, and be fewer than the pixels of a side."
    )


def _of_floats(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise LabError("Some of its values are not numbers.")
    low, high = values.min(), values.max()
    if low < -OVERSHOOT or high > 1 + OVERSHOOT:
        cure = (
            "If it was normalised, give it as it was before."
            if low < 0
            else "Divide all the images by their white, such as 255, or give them as uint8."
        )
        raise LabError(
            f"Its values run from {low:.3g} to {high:.3g}, and floats must lie from 0 to 1. {cure}"
        )
    return eight_bits(values, 0, 1)
