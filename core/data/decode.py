"""One image file as 8-bit RGB, the way a viewer shows it."""

import warnings
from io import BytesIO
from pathlib import PurePath

import numpy as np
from PIL import Image, UnidentifiedImageError

from .. import hosting
from ..errors import LabError
from .images import Pixels
from .limits import MAX_MEGAPIXELS, MAX_SHARED_MEGAPIXELS
from .rgb import UnknownWhite, as_rgb, squeezed

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")
SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")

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
    except Exception as error:  # Each of Pillow's readers fails in its own way.
        raise LabError(f"The image is damaged: {error}.") from None


def decode(content: bytes, side: int, *, keep_shape: bool = False, owner: str | None = None) -> Pixels:
    """Gives (3, side, side) pixels or, with `keep_shape`, an undistorted image no larger than that.

    The image's `owner` is by default whoever asks.
    """
    is_hosts = (hosting.visitor() if owner is None else owner) == hosting.HOST
    image = open_image(content)
    if image.width * image.height > MAX_SHARED_MEGAPIXELS * 10**6 and not is_hosts:
        raise LabError(f"The image is larger than this server’s limit of {MAX_SHARED_MEGAPIXELS} megapixels.")
    try:
        image = as_rgb(image, side)
    except UnknownWhite as error:
        raise LabError(str(error)) from None
    except Exception as error:
        raise LabError(f"The image is damaged: {error}.") from None
    if not keep_shape:
        return squeezed(image, side)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return np.moveaxis(np.asarray(image), 2, 0)
