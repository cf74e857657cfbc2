"""What the tested rule has found, as a report, a page and the JSON show it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...training.plan import Member
from ...trials.standing import Standing
from ..guarded.rule import GuardedRule
from ..paper import PaperRule
from ..rule import Evidence
from ..selection import Contender, Selection, Shortlist


def shortlist(
    members: Sequence[Member], standings: Mapping[Member, Standing], winner: Member | None, scored_on: str
) -> Shortlist:
    contenders = [
        Contender(
            recipe=one.recipe,
            model=one.plan.title,
            accuracy=standings[one].accuracy if one in standings else None,
            error=standings[one].measured.error if one in standings else 0,
            is_selected=one == winner,
        )
        for one in members
    ]
    classes = max((len(np.unique(one.labels)) for one in standings.values()), default=0)
    return Shortlist(
        contenders=tuple(contenders), guessing=1 / classes if classes else None, scored_on=scored_on
    )


def evidence(selection: Selection) -> list[Evidence]:
    listed = selection.shortlist or Shortlist()
    caption = (
        f"Each bar is a model after a short training, scored on {listed.scored_on}. Whiskers are one "
        "standard error over the pictures. These figures only rank the choices, and are no forecast."
    )
    own = Evidence("Which augmentation was chosen, and why?", "shortlist", selection.verdict, caption)
    if not selection.candidates:
        return [own]
    guarded, *papers = GuardedRule.evidence(selection)
    # Where no left-out domain had a say, it was the guarded rule's search that decided.
    if listed.outcome in ("shortcut", "untested"):
        decided = replace(guarded, verdict=f"{selection.verdict} {guarded.verdict}")
        return [decided, replace(own, verdict=""), *papers]
    return [own, guarded, *papers]


def summary(selection: Selection) -> dict[str, Any]:
    """The guarded rule's outcome and figures are of its own pick, so they are kept apart."""
    guarded, listed = GuardedRule.summary(selection), selection.shortlist or Shortlist()
    shared = {name: guarded.pop(name, None) for name in (*PaperRule.summary(selection), "domain_signal")}
    return shared | {
        "decision": listed.outcome or None,
        "model": listed.model or None,
        "guarded_recipe": selection.findings and selection.findings.recipe.text,
        "guarded": guarded or None,
        "shortlist": [
            {
                "name": one.recipe.text,
                "model": one.model,
                "balanced_accuracy": one.accuracy,
                "standard_error": one.error,
                "selected": one.is_selected,
            }
            for one in listed.contenders
            if one.accuracy is not None
        ],
    }
