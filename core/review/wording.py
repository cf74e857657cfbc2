"""A review in sentences."""

import math

from ..models.predictions import tally
from ..words import counted
from .review import Review

# A target that takes this share of the pictures saves little work.
NEARLY_ALL = 0.8
ABOUT_COUNTS = (
    "A true count is corrected by the random answers, and has a 95% interval once there are ten of them."
)


def percent(share: float) -> str:
    """It is rounded down, so that a bound stays true."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


def verdict(review: Review) -> str:
    return f"{tally(review.table)} {standing(review)} {next_step(review)}".strip() if review.by_row else ""


def standing(review: Review) -> str:
    if not review.given:
        return "Until it is reviewed, nobody knows how right this table is."
    after = f"After {counted(len(review.given), 'answer')}"
    if review.at_least is None:
        return f"{after}, it is not yet proved how right the table is."
    return f"{after}, at least {percent(review.at_least)} of this table is right, with 95% confidence."


def next_step(review: Review) -> str:
    target, pictures = percent(review.answers.target), len(review.by_row)
    if review.is_finished:
        return f"That meets the target of {target}."
    if review.allowed < 0:
        return (
            f"The target of {target} is out of reach, because “cannot tell” counts as wrong, and was "
            f"the answer for {counted(review.untold, 'picture')}. Look at those again, or lower the target."
        )
    needed = max(review.answers_needed, 1)
    rough = min(round(needed, 2 - len(str(needed))), len(review.left))
    sentence = (
        f"Proving {target} should take about {counted(rough, 'more answer' if review.given else 'answer')}."
    )
    if len(review.given) + review.answers_needed >= NEARLY_ALL * pictures:
        sentence += " That means looking at nearly every picture. A lower target takes fewer."
    return sentence
