"""Decodes a set of pictures in one view, and says what had to be chosen for them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from ... import hosting
from ...errors import LabError
from ...words import listing as in_words
from ...words import one_line, such_as
from ..decode import opened, pixels_of
from ..formats.picture import Picture
from ..formats.view import Span, View
from ..images import Pixels
from .rows import Fetch, Listing
from .source import Progress, quietly

PICTURES_AT_ONCE = 128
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


class Batch(NamedTuple):
    files: list[str]
    pixels: Pixels
    # Each pair is a file and the reason why it could not be read.
    skipped: list[tuple[str, str]]


class Pictures:
    """The pictures of a listing, which are decoded a few at a time so that memory stays flat.

    Their `owner`, who is by default whoever asks, sets the limit on their size.
    """

    def __init__(self, listing: Listing, owner: str | None = None):
        self.files, self.fetch = [*map(one_line, listing.files)], listing.fetch
        self.skipped = [(one_line(file), reason) for file, reason in listing.skipped]
        # Once a picture of over 8 bits has been read in a view, this gives that view with the set's scales.
        self.fitted: dict[View, View] = {}
        self._owner = hosting.visitor() if owner is None else owner
        self._concerned: dict[_Remark, set[int]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self.files)

    @property
    def notes(self) -> list[str]:
        """What had to be chosen for the pictures that have been read so far."""
        return [
            f"{remark.about}: {such_as([self.files[place] for place in sorted(places)])}. {remark.done}"
            for remark, places in self._concerned.items()
        ]

    @property
    def notes_with_advice(self) -> list[str]:
        """These are for a data set, whose user can choose otherwise."""
        return [f"{note} {one.advice}".strip() for note, one in zip(self.notes, self._concerned, strict=True)]

    def read(
        self,
        side: int,
        view: View,
        places: Sequence[int] | None = None,
        progress: Progress = quietly,
        *,
        keep_shape: bool = False,
    ) -> Iterator[tuple[str, Pixels | LabError]]:
        """Gives each file in turn, or those at some rising places, with its pixels or why it has none."""
        places, fitted = range(len(self)) if places is None else places, self.fitted.get(view)

        def decoded(picture: Picture) -> tuple[Pixels, list[_Remark]] | None:
            if picture.is_deep and not fitted:
                return None
            pixels = pixels_of(picture, side, fitted or view, keep_shape=keep_shape)
            return np.ascontiguousarray(pixels), [*_remarks(picture, fitted or view, view.scales)]

        def span(picture: Picture) -> Span | None:
            return picture.span(view) if picture.is_deep else None

        for step, found in enumerate(self._each(decoded, side, places, "Reading", progress)):
            if found is None:
                # The set is measured only once a deep picture turns up, so that other sets lose no time.
                spans = self._each(span, side, range(len(self)), "Finding the scale of", progress)
                self.fitted[view] = view.fitted_to(one for one in spans if isinstance(one, Span))
                yield from self.read(side, view, places[step:], progress, keep_shape=keep_shape)
                return
            pixels, remarks = (found, []) if isinstance(found, LabError) else found
            for remark in remarks:
                self._concerned[remark].add(places[step])
            yield self.files[places[step]], pixels

    def batches(self, side: int, view: View, places: Sequence[int] | None = None) -> Iterator[Batch]:
        decoded = self.read(side, view, places)
        while some := list(islice(decoded, PICTURES_AT_ONCE)):
            whole = [(file, pixels) for file, pixels in some if not isinstance(pixels, LabError)]
            yield Batch(
                [file for file, _ in whole],
                np.array([pixels for _, pixels in whole], np.uint8).reshape(-1, 3, side, side),
                [(file, str(reason)) for file, reason in some if isinstance(reason, LabError)],
            )

    def _each(
        self,
        look: Callable[[Picture], Found],
        side: int,
        places: Sequence[int],
        doing: str,
        progress: Progress,
    ) -> Iterator[Found | LabError]:
        def one(fetch: Fetch) -> Found | LabError:
            try:
                with opened(fetch(), side, self._owner) as picture:
                    return look(picture)
            except LabError as error:
                # A new error is made, because the old one's traceback keeps the file's bytes in memory.
                return LabError(one_line(str(error)))

        count, fetches = len(places), self.fetch(places)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for done in range(0, count, PICTURES_AT_ONCE):
                progress(f"{doing} {count:,} pictures", done / count)
                yield from pool.map(one, list(islice(fetches, PICTURES_AT_ONCE)))


def none_readable(skipped: Sequence[tuple[str, str]]) -> LabError:
    return LabError("None of the pictures can be read. The first is {}: {}".format(*skipped[0]))


def _remarks(picture: Picture, view: View, trained_scales: Sequence[Span]) -> Iterator[_Remark]:
    if picture.slices > 1:
        done = SLICE_WORDS.get(view.slice, f"Only slice {view.slice} is used")
        advice = "You can choose a slice, or a projection of them all (--slice)."
        yield _Remark("Stacks of several slices or frames", f"{done}.", advice)
    if channels := picture.channels(view):
        bands = [str(band + 1) for band in view.bands_of(channels)]
        shown = f"Channels {in_words(bands)} are shown as {in_words(COLOURS[: len(bands)])}"
        done = shown if len(bands) > 1 else f"Channel {bands[0]} is shown as grey"
        rest = ", and no other is used" if len(set(bands)) < channels else ""
        yield _Remark(
            f"With {channels} channels or bands", f"{done}{rest}.", "You can choose them (--bands)."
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
        is_guessed = not view.bits and scale.high != scale.stated
        advice = "If that is wrong, choose their depth (--bits)." if is_guessed else ""
        yield _Remark("Not in 8 bits", _scale_in_words(scale, view, trained_scales), advice)


def _scale_in_words(scale: Span, view: View, trained_scales: Sequence[Span]) -> str:
    ends = f"from {scale.low:,g} to {scale.high:,g}"
    if (scale.low, scale.high, scale.stated) == (0, 1, 1):
        return "They are fractions, so 0 is black and 1 is white."
    if scale in trained_scales:
        return f"They are read on the training pictures’ scale, {ends}."
    bits = np.log2(scale.high + 1) if scale.low == 0 else 0
    if bits < 8 or bits % 1:
        return f"All share one scale, which runs {ends}, and holds every value in the set."
    read = f"They are read as {bits:.0f}-bit, from 0 to {scale.high:,.0f}"
    if view.bits and scale.stated != 1:
        return f"{read}, as you chose."
    if scale.high == scale.stated:
        return f"{read}, which is the depth that their files state."
    return f"{read}: one scale for the whole set, the least that holds its highest value."
