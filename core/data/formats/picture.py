"""A picture whose header has been read: as Pillow holds it, or as plain numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...augment.viewing import as_seen, eight_bits
from .view import Span, Unreadable, View

# A large picture is first shrunk by a whole factor, to no less than this many times the size that is wanted.
REDUCING_GAP = 3


class Picture(ABC):
    size: tuple[int, int]
    slices: int = 1
    # A deep picture has more than 8 bits, and needs a scale. `stated` is its file's value of white, or 0.
    is_deep: bool = False
    stated: float = 0
    # A window is a scale that the file itself gives.
    has_window: bool = False
    # Some files hold further pictures, of other sizes.
    has_others: bool = False
    # Whether white ink was put on black is known only once the picture has been read.
    is_on_black: bool = False

    @property
    def bytes_needed(self) -> int:
        return 4 * self.size[0] * self.size[1] * self.slices

    @abstractmethod
    def slice(self, place: int, view: View) -> Image.Image: ...

    def channels(self, view: View) -> int:
        """Counts the channels that are not simply grey, or red, green and blue, nor transparency."""
        return 0

    def span(self, view: View) -> Span:
        """The numbers that the view looks at."""
        return Span(255, 0, 255)

    def as_rgb(self, view: View) -> Image.Image:
        first, *others = view.slices_of(self.slices)
        image = self.slice(first, view)
        self.is_on_black = image.info.get("ground") == "black"
        if not others:
            return image
        total, combine = np.array(image, np.float32), np.maximum if view.slice == "max" else np.add
        for place in others:
            combine(total, np.asarray(self.slice(place, view)), out=total)
        count = 1 if view.slice == "max" else self.slices
        return Image.fromarray((total / count).round().astype(np.uint8))


class Ordinary(Picture):
    def __init__(self, image: Image.Image, side: int):
        self._image, self._side, self.size = image, side, image.size
        # A photograph's further frames are previews and depth maps, and not slices.
        if image.format not in ("MPO", "HEIF"):
            self.slices = getattr(image, "n_frames", 1)

    def slice(self, place: int, view: View) -> Image.Image:
        if self.slices > 1:
            self._image.seek(place)
        # A large JPEG decodes at a fraction of its size, and a HEIC may hold a smaller copy.
        self._image.draft(None, (2 * self._side, 2 * self._side))
        image = as_seen(self._image)
        image.load()
        if view.bands and Image.getmodebase(self._image.mode) != "L":
            return as_seen(_of_bands(np.asarray(image)[..., view.bands_of(3)]))
        return image


@dataclass
class Numbers(Picture):
    """`read` gives a slice as (height, width, bands). Any transparency is the band `alpha`.

    Where the file declares that it has no data, `read` gives a masked array. Such pixels are black.
    """

    read: Callable[[int], np.ndarray]
    size: tuple[int, int]
    bands: int
    dtype: np.dtype
    slices: int = 1
    stated: float = 0
    is_colour: bool = False
    alpha: int | None = None
    # A file may call a band transparency though it holds a measurement, such as infrared.
    is_alpha_measured: Callable[[View], bool] = lambda _view: False
    is_premultiplied: bool = False
    is_inverted: bool = False
    profile: bytes | None = None
    orientation: int = 1
    has_window: bool = False
    has_others: bool = False

    def __post_init__(self) -> None:
        if self.dtype.kind not in "uif":
            raise Unreadable(f"Its values are of the type {self.dtype}, which is not a brightness.")
        self.is_deep = self.dtype != np.uint8

    @property
    def bytes_needed(self) -> int:
        return self.size[0] * self.size[1] * self.slices * self.bands * self.dtype.itemsize

    def _alpha(self, view: View) -> int | None:
        return None if self.is_alpha_measured(view) else self.alpha

    def channels(self, view: View) -> int:
        count = self.bands - (self._alpha(view) is not None)
        return 0 if count == 1 or (self.is_colour and count == 3) else count

    def _chosen(self, values: np.ndarray, view: View) -> np.ndarray:
        alpha = self._alpha(view)
        shown = [band for band in range(self.bands) if band != alpha]
        return values[..., [shown[band] for band in view.bands_of(len(shown))]]

    def span(self, view: View) -> Span:
        ends, alpha = [], self._alpha(view)
        for values in map(self.read, view.slices_of(self.slices)):
            seen = self._chosen(values, view)
            seen = np.ma.compressed(seen if alpha is None else seen[np.asarray(values)[..., alpha] > 0])
            seen = seen[np.isfinite(seen)] if self.dtype.kind == "f" else seen
            ends += [float(seen.min()), float(seen.max())] if seen.size else []
        return Span(self.stated, min(ends, default=0), max(ends, default=0))

    def slice(self, place: int, view: View) -> Image.Image:
        values = self.read(place)
        chosen = self._chosen(values, view)
        levels, white = np.ma.filled(chosen, 0), 255.0
        if self.is_deep:
            scale = view.scale_of(self.stated) or self._scale_alone(view)
            white = scale.high
            # Pillow takes the high byte of 16-bit colour, and data sets' fingerprints rest on that.
            is_as_pillow = self.is_colour and self.dtype.kind == "u" and (scale.low, white) == (0, 65535)
            levels = (levels >> 8).astype(np.uint8) if is_as_pillow else eight_bits(levels, scale.low, white)
        levels = 255 - levels if self.is_inverted else levels
        image = _of_bands(np.ma.masked_array(levels, np.ma.getmask(chosen)).filled(0))
        if (band := self._alpha(view)) is not None:
            alpha = np.asarray(values)[..., band]
            opaque = white if alpha.max() <= white else max(float(alpha.max()), 65535)
            mode = image.mode + ("a" if self.is_premultiplied else "A")
            bands = [*image.split(), Image.fromarray(eight_bits(alpha, 0, opaque))]
            image = Image.merge(mode, bands).convert(mode.upper())
        image.info["icc_profile"] = None if view.bands and self.bands > 2 else self.profile
        image.getexif()[0x0112] = self.orientation
        return as_seen(image)

    def _scale_alone(self, view: View) -> Span:
        """A picture that belongs to no set is scaled by the white that it states, or else as 16 bits."""
        span, whole = self.span(view), 1 if self.dtype.kind == "f" else 65535
        for white in filter(None, (self.stated, whole)):
            if (scale := Span(self.stated, 0, white)).holds(span):
                return scale
        raise Unreadable(
            f"Its values lie outside 0 to {whole:,}, so there is no telling what white is. Export it in 8 or "
            "16 bits."
        )


def _of_bands(levels: np.ndarray) -> Image.Image:
    """One band is grey. Two are red and green, and a third is blue."""
    if levels.shape[2] == 2:
        levels = np.dstack([levels, np.zeros_like(levels[..., 0])])
    return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)


def squeezed(image: Image.Image, side: int) -> np.ndarray:
    """An RGB image's pixels as (3, side, side)."""
    return np.moveaxis(
        np.asarray(image.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=REDUCING_GAP)), 2, 0
    )
