"""Hands a file to its reader, by its content and not its name. A library loads only when it is needed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, UnidentifiedImageError

from .dicom import is_dicom, open_dicom
from .picture import Numbers, Ordinary, Picture
from .tiff import open_tiff
from .view import Unreadable

KINDS = "JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC, AVIF or DICOM"
PILLOW_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")
# This maps the name that a library is imported by to what must be installed for it.
PACKAGES = {
    "pi_heif": "pi-heif",
    "pydicom": "pydicom pylibjpeg[openjpeg] imagecodecs",
    "tifffile": "tifffile imagecodecs",
}


@contextmanager
def explained() -> Iterator[None]:
    """Turns any failure of a reader into Unreadable."""
    try:
        yield
    except (Unreadable, Image.DecompressionBombError):
        raise
    except UnidentifiedImageError:
        raise Unreadable(f"The file is not a {KINDS} picture, or is damaged, or an unusual kind.") from None
    except ModuleNotFoundError as error:
        package = PACKAGES.get(error.name or "", error.name)
        raise Unreadable(f"This kind of picture needs another package: pip install {package}") from None
    except Exception as error:  # Each reader fails in its own way.
        raise Unreadable(f"The picture is damaged: {str(error).rstrip('.')}.") from None


def open_picture(content: bytes, side: int) -> Picture:
    """Reads the header alone. `side` is the size that is wanted, in case the file can give a smaller copy."""
    if not content:
        raise Unreadable("The file is empty.")
    if is_dicom(content):
        return open_dicom(content)
    if content.startswith(b"\x93NUMPY"):
        return _open_array(content)
    if content.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")) and (picture := open_tiff(content, side)):
        return picture
    if content[4:8] == b"ftyp":
        return Ordinary(_open_avif_or_heic(content), side)
    image = Image.open(BytesIO(content), formats=PILLOW_FORMATS)
    return (
        _open_deep_png(image, content)
        if image.format == "PNG" and content[24] == 16
        else Ordinary(image, side)
    )


def _open_avif_or_heic(content: bytes) -> Image.Image:
    with suppress(UnidentifiedImageError):
        return Image.open(BytesIO(content), formats=("AVIF",))
    import pi_heif

    pi_heif.register_heif_opener()
    return Image.open(BytesIO(content), formats=("HEIF",))


def _open_deep_png(image: Image.Image, content: bytes) -> Numbers:
    is_colour, key = bool(content[25] & 2), image.info.get("transparency")
    has_alpha = bool(content[25] & 4) or key is not None
    bands = (3 if is_colour else 1) + has_alpha
    significant = content.find(b"sBIT", 0, content.find(b"IDAT"))

    @cache
    def read(_place: int) -> np.ndarray:
        if bands == 1:
            return np.atleast_3d(np.asarray(image))
        import imagecodecs  # Pillow keeps only the high byte of such a file.

        return imagecodecs.png_decode(content)

    exif = Image.Exif()
    exif.load(image.info.get("exif", b""))
    return Numbers(
        read,
        image.size,
        bands,
        np.dtype(np.uint16),
        stated=2 ** content[significant + 4] - 1 if significant > 0 else 0,
        is_colour=is_colour,
        alpha=bands - 1 if has_alpha else None,
        profile=image.info.get("icc_profile"),
        orientation=exif.get(0x0112, 1),
    )


def _open_array(content: bytes) -> Numbers:
    """One picture out of an .npz file, as (slices, height, width, bands)."""
    values = np.load(BytesIO(content), allow_pickle=False)
    slices, height, width, bands = values.shape
    stated = 1 if values.dtype.kind == "f" else 0
    return Numbers(values.__getitem__, (width, height), bands, values.dtype, slices, stated, bands == 3)
