"""How a new site's pictures can differ from the labelled ones, and the step that covers each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..value import Value

KindName = Literal["light", "contrast", "saturation", "cast", "detail", "noise", "turn", "turns"]


class Difference(Value):
    kind: KindName
    # A ratio for light, contrast, saturation and detail, and degrees for a cast or a turn.
    amount: float
    # The size is in steps that a person would just notice, so that all kinds can be ranked.
    size: float
    # It is outside if no class at any labelled site comes near it.
    is_outside: bool
    # This step gives labelled pictures as much blur or noise.
    imitation: str = ""
    # Each pair is the row of a labelled image, and the row of a new picture that shows the difference.
    pairs: tuple[tuple[int, int], ...] = ()

    @property
    def sentence(self) -> str:
        outside = " That is outside all that the labelled sites cover." if self.is_outside else ""
        return f"The new pictures are {KINDS[self.kind].words(self.amount)}.{outside}"


@dataclass(frozen=True)
class Kind:
    words: Callable[[float], str]
    # This gives the text of the step that covers the difference in training. Adapting deals with colours.
    covering_step: Callable[[Difference], str] = lambda _: ""
    misleads_frozen_models: bool = False


# A step goes this many times as far as the difference, since the site's pictures vary around it.
MARGIN, MARGIN_DEGREES = 1.3, 15
CASTS = ("redder", "yellower", "greener", "more blue-green", "bluer", "more purple")


def _ratio(less: str, more: str, what: str) -> Callable[[float], str]:
    return lambda ratio: f"{less if ratio < 1 else more}, with about {ratio:.0%} of the {what}"


def _detail(one: Difference) -> str:
    name, _, strength = one.imitation.partition(":")
    return f"{name}:0..{float(strength.split('..')[0]) * MARGIN:.2f}" if name else ""


def _turn(one: Difference) -> str:
    return f"rotation:{min(one.amount, 0) - MARGIN_DEGREES:g}..{max(one.amount, 0) + MARGIN_DEGREES:g}"


def _turned(degrees: float) -> str:
    if math.isclose(abs(degrees), 180):
        return "turned upside down"
    return f"turned by about {abs(degrees):.0f}° {'clockwise' if degrees > 0 else 'anticlockwise'}"


KINDS: dict[KindName, Kind] = {
    "light": Kind(_ratio("darker", "brighter", "light")),
    "contrast": Kind(_ratio("flatter", "harsher", "contrast")),
    "saturation": Kind(_ratio("greyer", "more vivid", "saturation")),
    "cast": Kind(lambda hue: CASTS[round(hue / 60) % 6]),
    "detail": Kind(_ratio("blurred", "sharper", "fine detail"), _detail),
    "noise": Kind(lambda _: "noisier", _detail),
    "turn": Kind(_turned, _turn, misleads_frozen_models=True),
    "turns": Kind(
        lambda _: "turned by many different angles", lambda _: "any-angle", misleads_frozen_models=True
    ),
}
