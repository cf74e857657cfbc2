"""The step that the host is presenting, which the class follows and votes on."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from .. import hosting
from .answers import Answer
from .lesson import Lesson, Step

# The presenter's page renews its slide every second, or every minute while its tab is in the background.
# Without this limit, a computer that went to sleep would keep an answer hidden from the class for good.
STALE_SECONDS = 150
# A slide outlasts its tab by this long, because a tab that seems closed may only be reloading.
REFRESH_SECONDS = 8


@dataclass(frozen=True)
class Place:
    """A step of a lesson on the shelf. Two steps may be alike in all but their number."""

    name: str
    lesson: Lesson
    number: int

    @property
    def step(self) -> Step:
        return self.lesson.step[self.number - 1]


@dataclass(frozen=True)
class Slide(Place):
    is_revealed: bool
    # A revealed slide has its answer once that is known, so that the class need not look it up.
    answer: Answer | None = None


_shown: tuple[Slide, float, Callable[[], bool]] | None = None


def show(slide: Slide, is_tab_open: Callable[[], bool] = lambda: True) -> None:
    global _shown
    hosting.check_leads_class("present a lesson")
    _shown = slide, time.monotonic(), is_tab_open


def end(slide: Slide) -> None:
    """Ends the presentation, unless another tab has taken it over."""
    global _shown
    hosting.check_leads_class("present a lesson")
    if current() == slide:
        _shown = None


def current() -> Slide | None:
    if not (shown := _shown):
        return None
    slide, since, is_tab_open = shown
    return slide if time.monotonic() - since < (STALE_SECONDS if is_tab_open() else REFRESH_SECONDS) else None


def showing(place: Place) -> Slide | None:
    """The slide, if it is this step or one that would give this step's answer away."""
    slide = current()
    return slide if slide and (slide.name, slide.step) == (place.name, place.step) else None
