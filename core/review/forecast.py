"""Guesses how many more answers a review will take. It only steers, and no bound rests on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .learner import HUMILITY, Floats

# The log odds of a mistake are a line in those that the model states. Before any answer, the line's height
# and slope are believed to have these means and deviations.
USUAL_LINE, DEVIATIONS, STEPS = np.array([0.0, 1.2]), np.array([1.0, 0.3]), 30
# Only this many of the latest answers count, because the model keeps learning.
RECENT = 200
# A bound that holds at every draw needs about this many times the evidence of a single test.
PRICE = 2.5
# The numbers of answers that are tried are the largest possible number, raised to each of these powers.
TRIED = np.linspace(0, 1, 49)


class Plan(NamedTuple):
    to_teach: int
    to_draw: int


def doubts(confidences: Floats, outcomes: Sequence[tuple[float, bool]]) -> Floats:
    """Each picture's chance of being wrong. An outcome is a confidence, and whether that label was wrong."""
    seen, was_wrong = np.array(outcomes[-RECENT:], float).reshape(-1, 2).T
    inputs, precision = _stated(seen), np.diag(DEVIATIONS**-2)
    # The logistic loss is never more curved than this, so no step overshoots.
    line, step = USUAL_LINE, np.linalg.inv(inputs.T @ inputs / 4 + precision)
    for _ in range(STEPS):
        errors = 1 / (1 + np.exp(-inputs @ line)) - was_wrong
        line = line - step @ (inputs.T @ errors + precision @ (line - USUAL_LINE))
    return 1 / (1 + np.exp(-_stated(confidences) @ line))


def _stated(confidences: Floats) -> Floats:
    """The line's inputs: a constant, and the log odds of a mistake."""
    sure = confidences.clip(HUMILITY, 1 - HUMILITY)
    return np.stack([np.ones_like(sure), np.log((1 - sure) / sure)], axis=1)


def draws_needed(left: int, wrong: float, allowed: int, risk: float, drawn: int = 0, found: int = 0) -> int:
    """How many more draws will show that at most `allowed` mistakes remain, if `wrong` do now."""
    from scipy.special import betainc

    if allowed < 0:
        return left
    if left <= allowed:
        return 0
    more = ((left - allowed) ** TRIED).round()
    # This is the chance of finding so few mistakes, if one more than is allowed stayed unfound.
    luck = betainc(allowed + 1, found + more * wrong / left + 1, (left - more) / (left + drawn))
    return int(more[luck <= risk / PRICE].min(initial=left - allowed))


def best_plan(doubts: Floats, allowed: int, risk: float, least_taught: int) -> Plan:
    """The cheapest way to correct the most doubtful pictures, and then to prove the rest."""
    count = len(doubts)
    wrong_left = np.append(np.sort(doubts).cumsum()[::-1], 0)
    choices = np.unique((least_taught + (count + 1) ** TRIED[::2] - 1).astype(int).clip(0, count))
    plans = (Plan(one, draws_needed(count - one, wrong_left[one], allowed, risk)) for one in choices.tolist())
    return min(plans, key=sum)
