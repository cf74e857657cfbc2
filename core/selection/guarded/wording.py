"""The guarded rule's findings, in sentences."""

from ...augment.recipe import Recipe
from ...words import listing
from ..findings import Findings, Weighing
from .constants import CHEAP, LEAST_ADDED, LEAST_REMOVED, MOSTLY_REMOVED

# The other aspects' names are plain words already.
ASPECT_WORDS = {"edges": "edge directions", "grain": "fine detail"}


def verdict(findings: Findings) -> str:
    marks = listing(ASPECT_WORDS.get(aspect, aspect) for aspect in findings.marked_aspects)
    nothing = "The guarded rule selected nothing:"
    if chosen := findings.chosen:
        rest = " Much of what marks the site is still there." if chosen.removed < MOSTLY_REMOVED else ""
        return (
            f"The guarded rule selected {listing(step.title.lower() for step in chosen.recipe.steps)}. "
            f"Within a class, the sites differ in {marks}. This {_trade(chosen, with_errors=True)}.{rest}"
        )
    if findings.outcome == "alike":
        return (
            f"{nothing} the sites look alike. Within a class, {findings.images:,} pictures show no "
            "difference in colour, light, layout, edge directions or fine detail."
        )
    if findings.outcome == "unhidden":
        return (
            f"{nothing} the sites differ, in {marks}, and no candidate hides that at a fair cost to the "
            "class. Other candidates might."
        )
    what = f"which candidate hides the difference in {marks}" if marks else "whether the sites differ"
    return (
        f"{nothing} there are too few pictures to tell {what}. It takes more pictures of the same classes "
        "at each site, from more groups if they are grouped."
    )


def reason(findings: Findings, candidate: Recipe) -> str:
    alone = findings.weighing_of(candidate)
    if part := next((part for part in findings.parts if part.candidate == candidate), None):
        strength = "" if part.tuned == candidate else f" as {part.tuned.title.lower()}"
        imitation = "it can make one site look like another, and " if part.imitates else ""
        return (
            f"Kept{strength}: {imitation}without it, {_share(part.adds)} more of the site signal would be "
            "left."
        )
    if alone is None:
        return "Dropped: no site signal was found for it to remove."
    if alone.is_idle:
        return "Dropped: it does nothing to these pictures."
    if alone.removed < max(LEAST_ADDED, 2 * alone.removed_error):
        return "Dropped: it removes none of the site signal that can be told from chance."
    if alone.removed <= findings.bar * alone.removed_error:
        return f"Dropped: it {_trade(alone)}, which could be luck among this many candidates."
    if alone.removed < LEAST_REMOVED:
        return f"Dropped: it removes only {_share(alone.removed)} of the site signal."
    if findings.chosen:
        return f"Dropped: alone it {_trade(alone)}, but it adds too little to the selection."
    if alone.lost > CHEAP * alone.removed:
        return f"Dropped: it {_trade(alone)}, which is too high a price."
    return f"Dropped: it {_trade(alone)}, but was not found to make one site look like another."


def _share(share: float) -> str:
    return f"{min(max(share, 0), 1):.0%}"


def _trade(weighing: Weighing, *, with_errors: bool = False) -> str:
    removed, lost = (
        _share(share) + (f" ± {max(error * 100, 1):.0f}" if with_errors else "")
        for share, error in ((weighing.removed, weighing.removed_error), (weighing.lost, weighing.lost_error))
    )
    return f"removes {removed} of the site signal and costs {lost} of the class signal"
