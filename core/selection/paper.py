"""The paper's rule, and the sentence that explains its pick."""

from collections.abc import Mapping
from typing import TypeVar

from ..augment.recipe import Recipe
from ..words import listing
from .scores import Score, clearly_differ

Candidate = TypeVar("Candidate")

# Table 6 has a candidate exactly on the boundary, which rounding must not push out.
ROUNDING = 1e-9
# A classifier that beats guessing by less than this has found next to nothing to hide.
LITTLE_SIGNAL = 0.05


def select(scores: Mapping[Candidate, Score]) -> list[Candidate]:
    """The lowest domain accuracy and all within its standard error, lowest first."""
    ranked = sorted(scores, key=lambda candidate: scores[candidate].mean)
    lowest = scores[ranked[0]]
    limit = lowest.mean + (lowest.standard_error or 0) + ROUNDING
    return [candidate for candidate in ranked if scores[candidate].mean <= limit]


def verdict(scores: Mapping[Recipe, Score], unaugmented: Score, chance: float) -> str:
    best, *tied = select(scores)
    lowest = scores[best]
    names = listing(recipe.title.lower() for recipe in (best, *tied))
    one = best.title.lower() if tied else "it"
    sentence = (
        f"The paper’s rule selected {names}: trained with {one}, a classifier names "
        f"the domain of {lowest.mean:.0%} of images, against {unaugmented.mean:.0%} with no augmentation and "
        f"{chance:.0%} by guessing."
    )
    if tied:
        ties = listing(recipe.title.lower() for recipe in tied)
        sentence += f" Within one standard error of that, and so kept too: {ties}."
    if unaugmented.mean - chance < LITTLE_SIGNAL:
        return f"{sentence} It can barely tell these domains apart anyway, so this pick means little."
    if lowest.mean >= unaugmented.mean or not clearly_differ(lowest, unaugmented):
        return f"{sentence} That is no clear drop, but this rule always picks something."
    if lowest.mean - chance > (unaugmented.mean - chance) / 2:
        return f"{sentence} Most of what marks the domain is still there, so the pick may not help."
    if lowest.standard_error is None:
        return f"{sentence} With one seed there is no telling how much of that is luck."
    return sentence
