"""Which recipe wins, and what say each member has, given their standings. Nothing here trains anything."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...augment.recipe import Recipe
from ...trials.standing import Standing
from .constants import (
    GENTLENESS,
    LEAST_SAY,
    OVER_THE_GUARDED_PICK,
    TIE,
    WHERE_DOMAINS_DIFFER,
    WHERE_DOMAINS_LOOK_ALIKE,
)

Standings = Mapping[Recipe, Standing]


class Proposal(NamedTuple):
    """What is known before any remedy is tested."""

    # This is what the guarded rule picked.
    pick: Recipe = Recipe()
    removes_shortcut: bool = False
    domains_differ: bool = True
    # The network that would learn from a remedy trails a frozen model too far to have a say.
    is_hopeless: bool = False


class Decision(NamedTuple):
    outcome: str
    recipe: Recipe


def decide(proposal: Proposal, standings: Standings) -> Decision:
    """The guarded rule's pick, which may be nothing, stands unless a rival clears the bar against it."""
    pick = proposal.pick
    if proposal.removes_shortcut:
        return Decision("shortcut", pick)
    if proposal.is_hopeless:
        return Decision("outvoted", pick)
    if pick not in standings:
        return Decision("untested", pick)
    bar = WHERE_DOMAINS_DIFFER if proposal.domains_differ else WHERE_DOMAINS_LOOK_ALIKE
    bar = OVER_THE_GUARDED_PICK if pick.steps else bar
    rivals = {recipe: one.accuracy for recipe, one in standings.items() if one.leads(standings[pick], bar)}
    if not rivals:
        return Decision("kept" if pick.steps else "no-gain", pick)
    tied = [recipe for recipe, accuracy in rivals.items() if accuracy >= max(rivals.values()) - TIE]
    winner = min(tied, key=lambda recipe: (len(recipe.steps), -rivals[recipe]))
    return Decision("helps" if winner.steps else "overruled", winner)


def shares_of_vote(accuracies: Sequence[float]) -> list[float]:
    says = np.exp(np.array(accuracies) / GENTLENESS)
    says[says < LEAST_SAY * says.sum()] = 0
    return (says / says.sum()).round(2).tolist()
