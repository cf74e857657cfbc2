"""Which part of a picture is looked at, and which of its numbers are black and white."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

NAMED_SLICES = ("first", "middle", "last")
PROJECTIONS = ("max", "mean")
USUAL_DEPTHS = (8, 10, 12, 14, 16)
# Filters push a few values past black and white, by up to this share of the range.
OVERSHOOT = 0.1


class Unreadable(ValueError):
    """A picture cannot be read. The message is a sentence that says why."""


@dataclass(frozen=True)
class Span:
    """The numbers from `low` to `high`, in pictures that state the same white, or 0 if they state none."""

    stated: float
    low: float
    high: float

    def holds(self, other: "Span") -> bool:
        slack = OVERSHOOT if self.high == 1 else 0
        return self.low - slack <= other.low and other.high <= self.high + slack


@dataclass(frozen=True)
class View:
    """A set of pictures shares one view, because scaling each by itself would erase its exposure."""

    # The slice is one of NAMED_SLICES or PROJECTIONS, or a number. Slices and bands are counted from 1.
    slice: str = "first"
    bands: tuple[int, ...] = ()
    # A depth that the user chose overrides what files of whole numbers state and hold.
    bits: int | None = None
    # Each scale runs from black to white.
    scales: tuple[Span, ...] = ()

    def slices_of(self, count: int) -> range:
        if self.slice in PROJECTIONS or count == 1:
            return range(count)
        named = dict(zip(NAMED_SLICES, (0, count // 2, count - 1), strict=True))
        if (place := named[self.slice] if self.slice in named else int(self.slice) - 1) >= count:
            raise Unreadable(f"It has {count} slices, and slice {self.slice} was chosen.")
        return range(place, place + 1)

    def bands_of(self, count: int) -> list[int]:
        if not self.bands or count == 1:
            return list(range(min(count, 3)))
        if max(self.bands) > count:
            raise Unreadable(f"It has {count} channels, and channel {max(self.bands)} was chosen.")
        return [band - 1 for band in self.bands]

    def scale_of(self, stated: float) -> Span | None:
        if self.bits and stated != 1:
            return Span(stated, 0, 2**self.bits - 1)
        return next((scale for scale in self.scales if scale.stated == stated), None)

    def fitted_to(self, spans: Iterable[Span]) -> "View":
        """The view with a scale for all these pictures. A scale that it has is kept if it holds them."""
        by_statement: dict[float, list[Span]] = {}
        for span in spans:
            by_statement.setdefault(span.stated, []).append(span)
        scales = {scale.stated: scale for scale in self.scales}
        unknown = []
        for span in map(_joined, by_statement.values()):
            if span.stated in scales and scales[span.stated].holds(span):
                continue
            stated = Span(span.stated, 0, span.stated)
            # Many programs state 16 or 32 bits whatever they measured, which leaves fewer bits nearly black.
            is_overstated = span.stated >= 65535 and span.high < span.stated / 16
            if span.stated and stated.holds(span) and not is_overstated:
                scales[span.stated] = stated
            else:
                unknown.append(span)
        if unknown:
            black, white = _scale_for(_joined(unknown))
            scales |= {span.stated: Span(span.stated, black, white) for span in unknown}
        return replace(self, scales=tuple(scales.values()))


# A stored model that records no view was trained on deep pictures that were scaled like this.
FULL_RANGE = View(scales=(Span(0, 0, 65535),))


def _joined(spans: list[Span]) -> Span:
    return Span(spans[0].stated, min(span.low for span in spans), max(span.high for span in spans))


def _scale_for(span: Span) -> tuple[float, float]:
    """The least usual depth that holds the numbers, or else their own range."""
    if span.low >= 0 and 2**6 <= span.high < 2**16:
        return 0, next(2**bits - 1 for bits in USUAL_DEPTHS if span.high < 2**bits)
    black = min(span.low, 0)
    return black, span.high if span.high > black else black + 1
