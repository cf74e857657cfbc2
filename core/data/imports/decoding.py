"""Decodes a set of pictures in one view, and says what had to be chosen for them."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from ...errors import LabError
from ...words import counted
from ...words import listing as in_words
from ..decode import opened, pixels_of
from ..formats.picture import Picture
from ..formats.view import Span, View
from ..images import Pixels
from .rows import Fetch, Listing
from .source import Progress

IMAGES_AT_ONCE = 128
COLOURS = ("red", "green", "blue")
SLICE_WORDS = {
    "first": "Only the first slice is used",
    "middle": "Only the middle slice is used",
    "last": "Only the last slice is used",
    "max": "Each pixel takes its brightest value over the slices",
    "mean": "Each pixel takes its mean over the slices",
}

Found = TypeVar("Found")


class _Remark(NamedTuple):
    about: str
    done: str
    advice: str = ""


class _Decoded(NamedTuple):
    pixels: Pixels
    remarks: list[_Remark]


class Decoder:
    """The pictures' `owner` sets the limits on them.

    Once the pictures have been read, `view` holds their scales, and `notes` what the user should know.
    """

    def __init__(
        self,
        listing: Listing,
        view: View,
        owner: str,
        progress: Progress = lambda _doing, _share: None,
    ):
        self.view, self._given_scales = view, view.scales
        self._files, self._fetch, self._owner, self._progress = listing.files, listing.fetch, owner, progress
        self._is_measured = False
        self._concerned: dict[_Remark, set[int]] = {}

    def read(
        self, side: int, places: Sequence[int] | None = None, *, keep_shape: bool = False
    ) -> Iterator[Pixels | LabError]:
        """Gives the pixels of each file in turn, or of those at some rising places, or why it has none."""

        def decoded(picture: Picture) -> _Decoded | None:
            if picture.is_deep and not self._is_measured:
                return None
            pixels = pixels_of(picture, side, self.view, keep_shape=keep_shape)
            return _Decoded(np.ascontiguousarray(pixels), list(self._remarks(picture)))

        wanted = range(len(self._files)) if places is None else places
        for step, found in enumerate(self._each(decoded, side, wanted, "Reading")):
            if found is None:
                # The set is measured only once a deep picture turns up, so that others lose no time.
                self._measure(side)
                yield from self.read(side, wanted[step:], keep_shape=keep_shape)
                return
            if isinstance(found, _Decoded):
                for remark in found.remarks:
                    self._concerned.setdefault(remark, set()).add(wanted[step])
            yield found.pixels if isinstance(found, _Decoded) else found

    @property
    def notes(self) -> list[str]:
        return [f"{self._finding(remark)} {remark.advice}".strip() for remark in self._concerned]

    @property
    def findings(self) -> list[str]:
        """The notes without their advice, for where the user has no choices to make."""
        return [*map(self._finding, self._concerned)]

    def _finding(self, remark: _Remark) -> str:
        places = self._concerned[remark]
        example = self._files[min(places)]
        return f"{remark.about}: {counted(len(places), 'picture')}, such as {example}. {remark.done}"

    def _measure(self, side: int) -> None:
        def span(picture: Picture) -> Span | None:
            return picture.span(self.view) if picture.is_deep else None

        spans = self._each(span, side, range(len(self._files)), "Finding the scale of")
        self.view = self.view.fitted_to(one for one in spans if isinstance(one, Span))
        self._is_measured = True

    def _each(
        self, look: Callable[[Picture], Found], side: int, places: Sequence[int], doing: str
    ) -> Iterator[Found | LabError]:
        def one(fetch: Fetch) -> Found | LabError:
            try:
                with opened(fetch(), side, self._owner) as picture:
                    return look(picture)
            except LabError as error:
                # A new error is made, because the old one's traceback keeps the file's bytes in memory.
                return LabError(str(error))

        count, fetches = len(places), self._fetch(places)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for done in range(0, count, IMAGES_AT_ONCE):
                self._progress(f"{doing} {count:,} pictures", done / count)
                yield from pool.map(one, list(islice(fetches, IMAGES_AT_ONCE)))

    def _remarks(self, picture: Picture) -> Iterator[_Remark]:
        view = self.view
        if picture.slices > 1:
            done = SLICE_WORDS.get(view.slice, f"Only slice {view.slice} is used")
            yield _Remark(
                "Stacks of several slices or frames",
                f"{done}.",
                "You can choose a slice, or a projection of them all (--slice).",
            )
        if channels := picture.channels(view):
            bands = [str(band + 1) for band in view.bands_of(channels)]
            shown = f"Channels {in_words(bands)} are shown as {in_words(COLOURS[: len(bands)])}"
            done = shown if len(bands) > 1 else f"Channel {bands[0]} is shown as grey"
            rest = ", and no other is used" if len(set(bands)) < channels else ""
            yield _Remark(
                f"With {channels} channels or bands",
                f"{done}{rest}.",
                "You can choose them (--bands).",
            )
        if picture.has_others:
            yield _Remark("With further pages of another size", "Those pages are not used.")
        if picture.is_on_black:
            yield _Remark(
                "White on a transparent ground", "On white they would be blank, so they are put on black."
            )
        if picture.has_window:
            yield _Remark("DICOM with a window", "Each is shown through the window that its file gives.")
        if picture.is_deep and (scale := view.scale_of(picture.stated)):
            is_ours = not view.bits and scale.high != scale.stated
            yield _Remark(
                "Not in 8 bits",
                self._scale_in_words(scale),
                "If that is wrong, choose their depth (--bits)." if is_ours else "",
            )

    def _scale_in_words(self, scale: Span) -> str:
        if (scale.low, scale.high, scale.stated) == (0, 1, 1):
            return "They are fractions, so 0 is black and 1 is white."
        if scale in self._given_scales:
            return f"They are read on the training pictures’ scale, from {scale.low:,g} to {scale.high:,g}."
        bits = np.log2(scale.high + 1) if scale.low == 0 else 0
        if bits < 8 or bits % 1:
            return (
                f"All share one scale, which runs from {scale.low:,g} to {scale.high:,g}, and holds every "
                "value in the set."
            )
        read = f"They are read as {bits:.0f}-bit, from 0 to {scale.high:,.0f}"
        if self.view.bits and scale.stated != 1:
            return f"{read}, as you chose."
        if scale.high == scale.stated:
            return f"{read}, which is the depth that their files state."
        return f"{read}: one scale for the whole set, the least that holds its highest value."
