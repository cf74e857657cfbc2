"""The scoreboard: recipes that are tried on one small network, and scored at one left-out site.

An attempt is an ordinary run, so it queues, is shared and is limited as any other.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import pandas as pd

from ..augment.recipe import NONE
from ..data.images import Indices
from ..experiments.arguments import make_spec
from ..experiments.methods import SDA, TRY, method_of
from ..experiments.spec import RunSpec
from ..results import balanced
from ..results.report import Training
from ..trials.standing import Standing
from ..words import spreadsheet_text
from . import finished_trials
from .store import Run

BASELINE = TRY + NONE
MOST_ATTEMPTS = 15
# On two cores four seeds take as long as three, and tell a gap from luck much better.
SEEDS = 4
WARNING = (
    "Choosing by these bars is tuning on the test site, so the best of them is no forecast for another site. "
    "SDA chooses without seeing the left-out site."
)


@dataclass(frozen=True)
class Attempt:
    method: str
    title: str
    # Until the attempt is `scored`, this is the balanced accuracy of its network so far.
    accuracy: float | None = None
    # This is how often a classifier can tell the site, and how often guessing would.
    site_told: tuple[float, float] | None = None
    scored: Standing | None = None
    # The gap to no augmentation could be up to `luck` by the luck of the pictures and the seeds alone.
    gap: float = 0
    luck: float = 0

    @property
    def sentence(self) -> str:
        gap = f"{abs(self.gap) * 100:.0f} points {'more' if self.gap > 0 else 'less'} than no augmentation"
        doubt = "so it is more than luck" if abs(self.gap) > self.luck else "so it may be luck"
        return (
            f"{self.title} gets {self.accuracy:.0%}, {gap}. Luck gives up to {self.luck * 100:.0f}, {doubt}."
        )


def spec(data: str, site: str | int | None, tried: Iterable[str]) -> RunSpec:
    """Each of `tried` is a recipe's text, or "sda"."""
    return make_spec(data, hold_out=site, methods=[TRY + one for one in tried], model="scratch", seeds=SEEDS)


def attempts(runs: Sequence[Run]) -> list[Attempt]:
    found = {name: Attempt(name, method_of(name).title) for run in runs for name in run.spec.methods}
    trainings = [one for run in runs if run.report for one in run.report.folds[0].trainings]
    found |= {one.method: _so_far(one) for one in trainings}
    marks = {
        one.method: [result.marks for result in finished_trials.finals(one.trials) if result.marks]
        for one in trainings
        if one.is_done and one.score
    }
    names = next((run.report.class_names for run in runs if run.report), ())
    figures = balanced.of_methods(marks, names) if BASELINE in marks else {}
    for name, own in figures.items():
        base, scored = figures[BASELINE], Standing.of((0, seed) for seed in marks[name])
        gap, luck = own.score.mean - base.score.mean, 0 if own is base else own.luck_beside(base, BASELINE)
        found[name] = replace(found[name], scored=scored, gap=gap, luck=luck)
    return list(found.values())


def _so_far(training: Training) -> Attempt:
    title = method_of(training.method).title
    if training.method == TRY + SDA:
        title += f": {training.recipe.short_title.lower()}"
    latest = [point.balanced[1] for curve in training.curves[:1] if (point := curve[-1]).balanced]
    by_seed = training.balanced.by_seed if training.balanced else latest
    return Attempt(training.method, title, fmean(by_seed) if by_seed else None, training.site_told)


def turned_right(before: Standing, after: Standing) -> tuple[Indices, Indices]:
    """The rows and labels of the pictures that most seeds got wrong before, and right after."""
    is_turned = np.isin(after.rows, before.rows[before.hits < 0.5]) & (after.hits > 0.5)
    return after.rows[is_turned], after.labels[is_turned]


def as_csv(board: Sequence[Attempt], site: str) -> bytes:
    rows = [
        {
            "attempt": one.title,
            "left_out_site": spreadsheet_text(site),
            "balanced_accuracy": one.accuracy,
            "gap_to_no_augmentation": one.gap,
            "luck": one.luck,
            "site_accuracy": one.site_told and one.site_told[0],
        }
        for one in board
        if one.scored
    ]
    return pd.DataFrame(rows).round(4).to_csv(index=False).encode("utf-8-sig")
