"""How far a new site's labels can be trusted, given what a person has checked."""

from collections.abc import Container, Sequence
from itertools import takewhile
from typing import Literal, Self

import numpy as np
from pydantic import Field

from ..data.answers import CHECKED
from ..models.predictions import Prediction, tally
from ..value import Value
from ..words import counted
from .labelled import Estimate, LabelledSite

OFFERED = 30
# With fewer checks than this, their interval is too wide to replace the estimate from left-out sites.
LEAST_CHECKS = 10
# A person may find that a picture belongs to none of the classes.
NO_CLASS = ""


class Checks(Value):
    """The classes that a person gave, by file."""

    version: Literal[1] = 1
    # These pictures were drawn at random, so they measure the accuracy.
    drawn: dict[str, str] = Field(default_factory=dict)
    # The person picked these, perhaps because they looked wrong, so they only correct the table.
    picked: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of_table(cls, given: dict[str, str], files: Sequence[str]) -> Self:
        """Of the site's `files`, only those that we drew are known to be a random sample."""
        drawn = _unbroken_draw(files, given)
        # A correction may fall by chance on the first picture, or on the next after those that were offered.
        if len(drawn) < min(LEAST_CHECKS, len(files)):
            drawn = []
        elif OFFERED < len(drawn) < len(files):
            drawn = drawn[: len(drawn) - len(drawn) % OFFERED]
        picked = {file: given[file] for file in sorted(given.keys() - set(drawn))}
        return cls(drawn={file: given[file] for file in drawn}, picked=picked)

    @property
    def every(self) -> dict[str, str]:
        return self.picked | self.drawn


def in_checking_order(site: LabelledSite) -> list[int]:
    """A random order of the site's rows, which is the same for every run on those pictures."""
    return _random_order(len(site.predictions))


def _random_order(count: int) -> list[int]:
    return np.random.default_rng(0).permutation(count).tolist()


def _unbroken_draw(files: Sequence[str], checked: Container[str]) -> list[str]:
    """The files in the order of checking, as far as none was passed over."""
    return [*takewhile(checked.__contains__, (files[row] for row in _random_order(len(files))))]


def corrected(site: LabelledSite, checks: Checks) -> list[Prediction]:
    """The predictions in the order of their files, with a person's word in place of the model's."""
    known = checks.every
    return sorted(
        Prediction(one.file, known[one.file], 1.0, CHECKED) if one.file in known else one
        for one in site.predictions
    )


def interval(right: int, checked: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which covers the truth at least 95 times in 100 whatever it is."""
    # SciPy is slow to import, and is not needed until something has been checked.
    from scipy.special import betaincinv

    low = betaincinv(right, checked - right + 1, 0.025) if right else 0
    high = betaincinv(right + 1, checked - right, 0.975) if right < checked else 1
    return float(low), float(high)


def by_checks(site: LabelledSite, checks: Checks) -> Estimate | None:
    """A picture that the model was taught counts by the answer of a model that was not."""
    said = {one.file: one.label for one in site.predictions} | site.untaught
    # Earlier releases stored every row of a table as drawn, whichever pictures it named.
    drawn = _unbroken_draw([one.file for one in site.predictions], checks.drawn)
    hits = [said[file] == checks.drawn[file] for file in drawn]
    if not hits:
        return None
    return Estimate(
        accuracy=sum(hits) / len(hits),
        interval=interval(sum(hits), len(hits)),
        source="checked pictures",
        pictures=len(hits),
    )


def estimate(site: LabelledSite, checks: Checks) -> Estimate | None:
    checked = by_checks(site, checks)
    is_enough = checked and checked.pictures >= min(LEAST_CHECKS, site.pictures)
    return checked if is_enough else site.estimate or checked


def verdict(site: LabelledSite, checks: Checks, classes: int) -> str:
    return f"{tally(corrected(site, checks))} {how_far(site, checks, classes)}"


def how_far(site: LabelledSite, checks: Checks, classes: int) -> str:
    found = estimate(site, checks)
    is_outside = any(one.is_outside for one in site.differences or ())
    advice = f"Check {min(OFFERED, site.pictures)} random pictures to find out."
    if len(checks.every) > len(_unbroken_draw([one.file for one in site.predictions], checks.drawn)):
        advice = f"Checks of pictures that you chose correct the table, and give no estimate. {advice}"
    if found is None:
        outside = " The new site also lies outside all that the labelled images cover." if is_outside else ""
        return (
            "There is no estimate yet of how many are right. Sites differ too much for the labelled ones to "
            f"tell.{outside} {advice}"
        )
    span = "95% interval {:.0%} to {:.0%}".format(*found.interval)
    if found.source == "checked pictures":
        right = round(found.accuracy * found.pictures)
        return (
            f"The model was right on {right} of {counted(found.pictures, 'checked picture')}: "
            f"{found.accuracy:.0%} ({span}). They are a random sample of the site."
        )
    sentence = (
        f"On labelled sites that were left out, the same procedure got {found.accuracy:.0%} right in "
        "balanced "
        f"accuracy ({span}; guessing gives {1 / classes:.0%})."
    )
    if found.interval[0] <= 1 / classes:
        sentence += " That is no clear gain on guessing, so do not rely on these labels."
    where = (
        "lies outside all that the labelled sites cover, and may do worse"
        if is_outside
        else "may do better or worse"
    )
    return f"{sentence} This site {where}. {advice}"
