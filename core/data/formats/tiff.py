"""TIFF as microscopes and scanners write it: ImageJ, OME, planes, stacks, bands and pyramids."""

import logging
import math
import re
from contextlib import suppress
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from ...augment.viewing import as_seen
from .picture import Numbers
from .view import View

# These are the values of the tags PhotometricInterpretation and ExtraSamples that matter here.
WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, YCBCR = 0, 1, 2, 6
PREMULTIPLIED, ALPHA = 1, 2
MOST_BANDS = 15
JPEG_COMPRESSIONS = (6, 7)
# Every Pillow can undo these: none, the fax codes, LZW, JPEG, Deflate and PackBits.
PILLOW_COMPRESSIONS = (1, 2, 3, 4, 5, *JPEG_COMPRESSIONS, 8, 32771, 32773, 32946)
# In a cut-out, at least this share of the pixels that can be seen at all are wholly opaque.
OPAQUE_SHARE = 0.9
# A value for no data is written as text, and may have been rounded to six digits.
NO_DATA_TOLERANCE = 5e-6


def open_tiff(content: bytes, side: int) -> Numbers | None:
    """Gives None for a picture that Pillow reads rightly, such as 8-bit colour, a palette or CMYK."""
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    # A file's metadata may name other files, and those must not be opened.
    file = tifffile.TiffFile(BytesIO(content), _multifile=False, is_mmstack=False, is_ndtiff=False)
    if not file.series:
        return None
    whole, *rest = [one for one in file.series if not one.keyframe.is_reduced] or file.series
    page: Any = whole.keyframe
    # Programs that write a stack page by page make a series of each page.
    alike = [whole, *(one for one in rest if (one.shape, one.dtype) == (whole.shape, whole.dtype))]
    is_colour = page.photometric == RGB or (page.photometric == YCBCR and page.is_jfif)
    is_grey = page.photometric in (WHITE_IS_ZERO, BLACK_IS_ZERO)
    alpha = next(
        (place for place, kind in enumerate(page.extrasamples) if kind in (PREMULTIPLIED, ALPHA)), None
    )
    is_simple = page.bitspersample == 8 and page.dtype == np.uint8 and not page.extrasamples
    is_single = len(file.pages) == 1 and whole.shape == page.shape and len(whole.levels) == 1
    is_ordinary = is_simple and page.planarconfig == 1 and page.samplesperpixel == (3 if is_colour else 1)
    # The numbers of a palette, of inks or of fewer than 8 bits are not brightnesses until Pillow reads them.
    is_coded = "C" not in whole.axes and (np.max(page.bitspersample) < 8 or not (is_colour or is_grey))
    pillow_unpacks = page.compression in PILLOW_COMPRESSIONS and not content.startswith(b"MM\0+")
    if pillow_unpacks and (is_coded or (is_ordinary and is_single)):
        return None

    large = [
        one for one in whole.levels if min(one.keyframe.imagewidth, one.keyframe.imagelength) >= 2 * side
    ]
    series = [large[-1]] if large and len(alike) == 1 else alike
    axes, shape = series[0].axes, series[0].shape
    if axes == "QYX" and shape[2] < min(*shape[:2], MOST_BANDS + 1):
        axes = "YXC"  # Told nothing of an array with its bands last, tifffile writes a page for each row.
    bands = [place for place, axis in enumerate(axes) if axis in "CSE"]
    plane = [axes.index("Y"), axes.index("X")]
    stack = [place for place in range(len(axes)) if place not in (*bands, *plane)]
    depth, band_count = (math.prod(shape[place] for place in places) for places in (stack, bands))
    height, width = (shape[place] for place in plane)

    @cache
    def values(number: int) -> np.ndarray:
        array = series[number].asarray(maxworkers=1)
        return array.transpose(*stack, *plane, *bands).reshape(depth, height, width, band_count)

    def stored(place: int) -> np.ndarray:
        return values(place // depth)[place % depth]

    @cache
    def is_cut_out() -> bool:
        fourth = values(0)[..., 3]
        opaque = np.count_nonzero(fourth == (1 if fourth.dtype.kind == "f" else np.iinfo(fourth.dtype).max))
        return bool(opaque and opaque >= OPAQUE_SHARE * np.count_nonzero(fourth))

    def is_alpha_measured(view: View) -> bool:
        if not is_colour or tuple(page.extrasamples) != (ALPHA,):
            return False
        # Unless they are told otherwise, tifffile and GDAL call any fourth band transparency.
        is_assumed = file.is_shaped or page.software.startswith("tifffile") or page.is_geotiff
        return bool(view.bands) or (is_assumed and not is_cut_out())

    slices, orientation = depth * len(series), int(page.tags.valueof("Orientation", 1))
    if is_coded:
        return Numbers(
            lambda place: _through_pillow(stored(place), page),
            (width, height),
            3,
            np.dtype(np.uint8),
            slices,
            is_colour=True,
            orientation=orientation,
            has_others=len(alike) <= len(rest),
        )
    return Numbers(
        lambda place: _masked(stored(place), page),
        (width, height),
        band_count,
        np.dtype(page.dtype),
        slices,
        stated=_stated_white(page, file.ome_metadata or ""),
        is_colour=is_colour,
        alpha=None if alpha is None else page.samplesperpixel - len(page.extrasamples) + alpha,
        is_alpha_measured=is_alpha_measured,
        is_premultiplied=PREMULTIPLIED in page.extrasamples,
        is_inverted=page.photometric == WHITE_IS_ZERO,
        profile=page.iccprofile,
        orientation=orientation,
        has_others=len(alike) <= len(rest),
    )


def _masked(values: np.ndarray, page: Any) -> np.ndarray:
    """Masks GeoTIFF's value for no data. In 8 bits that sets no scale, and is often a real white too."""
    if values.dtype != np.uint8:
        with suppress(ValueError):  # Most files have no such value.
            no_data = float(page.tags.valueof("GDAL_NODATA", "").replace(",", "."))
            slack = abs(no_data) * NO_DATA_TOLERANCE if values.dtype.kind == "f" else 0
            low, high = np.float64(no_data - slack), np.float64(no_data + slack)
            return np.ma.masked_array(values, (low <= values) & (values <= high))
    return values


def _through_pillow(values: np.ndarray, page: Any) -> np.ndarray:
    """Gives red, green and blue, by way of a TIFF that is plain enough for Pillow."""
    import tifffile

    # Undoing JPEG has already turned YCbCr into red, green and blue.
    is_rgb = page.photometric == YCBCR and page.compression in JPEG_COMPRESSIONS
    has_samples, plain = values.shape[2] > 1, BytesIO()
    tifffile.imwrite(
        plain,
        values if has_samples else values[..., 0],
        byteorder="<",
        photometric=RGB if is_rgb else page.photometric,
        planarconfig="contig" if has_samples else None,
        extrasamples=page.extrasamples or None,
        bitspersample=page.bitspersample,
        colormap=page.colormap,
        iccprofile=page.iccprofile,
    )
    return np.asarray(as_seen(Image.open(plain, formats=("TIFF",))))


def _stated_white(page: Any, ome: str) -> float:
    if page.dtype.kind == "f":
        return 1
    if significant := re.search(r"SignificantBits=[\"'](\d\d?)[\"']", ome):
        return 2 ** int(significant[1]) - 1
    # Some programs put each picture's own brightest value here, so only a whole number of bits counts.
    if (most := int(np.max(page.tags.valueof("MaxSampleValue", 0)))) >= 255 and not most & (most + 1):
        return most
    return 2**page.bitspersample - 1 if np.max(page.bitspersample) % 8 else 0
