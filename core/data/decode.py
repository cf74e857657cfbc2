"""One image file as 8-bit RGB, the way a viewer shows it."""

import warnings
from io import BytesIO
from pathlib import PurePath

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .. import hosting
from ..errors import LabError
from .images import Pixels
from .limits import MAX_MEGAPIXELS, MAX_SHARED_MEGAPIXELS

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")
SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")

# Filters push a few values past black and white.
OVERSHOOT = 0.1

# Pillow warns at its limit and refuses at twice that, before it decodes anything.
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000 // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def has_image_suffix(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def open_image(content: bytes) -> Image.Image:
    """Reads the header alone."""
    try:
        return Image.open(BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError:
        what = (
            "not a JPEG, PNG, TIFF, WebP, BMP or GIF image, or is damaged, or an unusual kind"
            if content
            else "empty"
        )
        raise LabError(f"The file is {what}.") from None
    except Image.DecompressionBombError:
        raise LabError(f"The image is larger than the limit of {MAX_MEGAPIXELS} megapixels.") from None
    except Exception as error:  # each of Pillow's readers fails in its own way
        raise LabError(f"The image is damaged: {error}.") from None


def decode(content: bytes, side: int, *, keep_shape: bool = False, owner: str | None = None) -> Pixels:
    """(3, side, side) or, with `keep_shape`, undistorted and no larger than that.

    The image's `owner` is by default whoever asks.
    """
    is_hosts = (hosting.visitor() if owner is None else owner) == hosting.HOST
    image = open_image(content)
    if image.width * image.height > MAX_SHARED_MEGAPIXELS * 10**6 and not is_hosts:
        raise LabError(f"The image is larger than this server’s limit of {MAX_SHARED_MEGAPIXELS} megapixels.")
    try:
        image.draft(None, (2 * side, 2 * side))  # a large JPEG decodes faster at a fraction of its size
        ImageOps.exif_transpose(image, in_place=True)
        image = _rgb(image)
    except LabError:
        raise
    except Exception as error:
        raise LabError(f"The image is damaged: {error}.") from None
    if keep_shape:
        image.thumbnail((side, side), Image.Resampling.BILINEAR)
    else:
        image = image.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=3)
    return np.moveaxis(np.asarray(image), 2, 0)


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _eight_bits(values: np.ndarray) -> Pixels:
    """By the full range of the type, because stretching each image would erase differences in exposure."""
    white = 1 if values.dtype.kind == "f" else 65535
    values = np.nan_to_num(values.astype(np.float32)) / white
    if values.min() < -OVERSHOOT or values.max() > 1 + OVERSHOOT:
        raise LabError(
            f"Its values lie outside 0 to {white:,}, so there is no telling what white is. Export it in 8 or "
            "16 bits."
        )
    return (values.clip(0, 1) * 255).round().astype(np.uint8)
