"""One picture file as 8-bit RGB, the way a viewer shows it. `imports.decoding` reads a set of them."""

import posixpath
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image

from .. import hosting
from ..errors import LabError
from .formats.dicom import DICOM_SUFFIXES
from .formats.opening import explained, open_picture
from .formats.picture import Picture, squeezed
from .formats.view import Unreadable, View
from .images import Pixels
from .limits import MAX_MEGAPIXELS, MAX_SHARED_MEGAPIXELS

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
    *(".btf", ".lsm", ".heic", ".heif", ".hif", ".avif"),
    *DICOM_SUFFIXES,
)
# A stack may take this many bytes for each pixel that a single picture may have.
STACK_BYTES = 8
TOO_LARGE = f"The picture is larger than the limit of {MAX_MEGAPIXELS} megapixels."

# Pillow warns at its limit and refuses at twice that, before it decodes anything.
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000 // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def has_image_suffix(name: str) -> bool:
    return posixpath.splitext(name)[1].lower() in SUFFIXES


@contextmanager
def opened(content: bytes, side: int, owner: str | None = None) -> Iterator[Picture]:
    """A picture within its owner's limits, who is by default whoever asks. Any failure is a LabError."""
    is_hosts = (hosting.visitor() if owner is None else owner) == hosting.HOST
    try:
        with explained():
            picture = open_picture(content, side)
            _check_size(picture, is_hosts)
            yield picture
    except Unreadable as error:
        raise LabError(str(error)) from None
    except Image.DecompressionBombError:
        raise LabError(TOO_LARGE) from None


def _check_size(picture: Picture, is_hosts: bool) -> None:
    most, whose = (MAX_MEGAPIXELS, "the") if is_hosts else (MAX_SHARED_MEGAPIXELS, "this server’s")
    if picture.size[0] * picture.size[1] > most * 10**6:
        raise Unreadable(f"The picture is larger than {whose} limit of {most} megapixels.")
    if picture.bytes_needed > STACK_BYTES * most * 10**6:
        raise Unreadable(
            f"Its slices and channels take more than {whose} limit of {STACK_BYTES * most:,} MB. "
            "Export a slice or a projection."
        )


def pixels_of(picture: Picture, side: int, view: View, *, keep_shape: bool = False) -> Pixels:
    """Gives (3, side, side) pixels or, with `keep_shape`, an undistorted image no larger than that."""
    image = picture.as_rgb(view)
    if not keep_shape:
        return squeezed(image, side)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return np.moveaxis(np.asarray(image), 2, 0)


def decode(content: bytes, side: int, *, keep_shape: bool = False, view: View | None = None) -> Pixels:
    """A picture by itself, or in the `view` of a set, such as the one that a model was trained on."""
    with opened(content, side) as picture:
        if view and picture.is_deep:
            view = view.fitted_to([picture.span(view)])
        return pixels_of(picture, side, view or View(), keep_shape=keep_shape)
