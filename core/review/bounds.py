"""What random draws without replacement say about the pictures that were not drawn.

SciPy is imported where it is used, because it is slow to load and most pages never need it.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

# All the proofs of a review share this risk. Each takes this share of what the earlier ones left.
RISK, SPENT = 0.05, 0.8
# Each bet is that mistakes are this many times as common as supposed. It starts with this share of the stake.
BETS = {0.02: 0.35, 0.2: 0.25, 0.4: 0.2, 0.6: 0.12, 0.8: 0.08}


def risk_of(earlier_proofs: int) -> float:
    return RISK * SPENT * (1 - SPENT) ** earlier_proofs


def most_wrong(is_wrong: Sequence[bool], pictures: int, risk: float) -> int:
    """The most mistakes that all the `pictures` can hold, given the draws so far.

    It is a confidence sequence by betting (Waudby-Smith and Ramdas, 2020). Against the true number the bets
    are fair, so by Ville's inequality the chance that it is ever ruled out, at any draw, is at most `risk`.
    """
    wrong = np.array(is_wrong, bool)
    found, bets = int(wrong.sum()), np.array([*BETS])
    found_before, left = np.cumsum(wrong)[~wrong], pictures - np.flatnonzero(~wrong)

    def is_ruled_out(supposed: int) -> bool:
        chances = (supposed - found_before) / left
        gains = found * np.log(bets) + (np.log1p(-np.outer(bets, chances)) - np.log1p(-chances)).sum(axis=1)
        return bool(np.logaddexp.reduce(gains + np.log([*BETS.values()])) >= -np.log(risk))

    possible = range(found, found + pictures - len(wrong) + 1)
    return found + bisect_left(possible, True, key=is_ruled_out) - 1


def interval(hits: int, draws: int, caution: float = 1) -> tuple[float, float]:
    """A 95% interval for a share: Clopper and Pearson's or, with a `caution` of a half, Jeffreys'."""
    from scipy.special import betaincinv

    low = betaincinv(hits + 1 - caution, draws - hits + caution, RISK / 2) if hits else 0
    high = betaincinv(hits + caution, draws - hits + 1 - caution, 1 - RISK / 2) if hits < draws else 1
    return float(low), float(high)


def among_the_rest(hits: int, maybes: int, draws: int, pictures: int) -> np.ndarray:
    """How many hits the undrawn pictures hold: at least, probably and at most. A maybe might be a hit."""
    rest, share = pictures - draws, hits / draws
    shares = np.array([interval(hits, draws, 0.5)[0], share, interval(hits + maybes, draws, 0.5)[1]])
    # The rest's own luck adds to that of the draws, which makes the root of this product and not `rest`.
    return rest * share + (shares - share) * (rest * pictures) ** 0.5
