"""Tests a recipe on a model: trains it on each split, and scores it on the training domains that are
left out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import balance
from ...augment.recipe import Recipe
from ...training.plan import ModelOption
from ...trials.brief import Brief
from ...trials.trial import Results, Stage
from ...trials.validation import Validation
from .constants import LEAST_IMAGES, Bar


class Entry(NamedTuple):
    recipe: Recipe
    option: ModelOption
    is_finalist: bool = True


@dataclass(frozen=True, eq=False)
class Standing:
    """For each left-out image, in the order of their rows: how often it was right, and what it is."""

    rows: np.ndarray
    hits: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    domains: np.ndarray
    measured: balance.Measured

    @property
    def accuracy(self) -> float:
        return self.measured.mean

    def leads(self, other: "Standing", bar: Bar) -> bool:
        """The two are compared on the images that both were scored on."""
        _, own, theirs = np.intersect1d(self.rows, other.rows, return_indices=True)
        if not len(own):
            return False
        gaps = self.hits[own] - other.hits[theirs]
        lead = balance.measure(gaps, self.labels[own], self.groups[own], self.domains[own])
        return lead.mean >= max(bar.least, bar.errors * lead.error)


class LeftOutTests:
    """Its dictionaries only save work, because a run asks for the same standings several times a second."""

    def __init__(self, brief: Brief):
        self.brief = brief
        self._trials: dict[Entry, list[Validation]] = {}
        self._standings: dict[tuple[Entry, int], Standing | None] = {}

    def trials(self, entry: Entry) -> list[Validation]:
        if entry not in self._trials:
            plan = entry.option.confirming if entry.is_finalist else entry.option.screening
            # Finalists take another seed, so that a remedy which was screened in by luck is not lucky twice.
            common = {"recipe": entry.recipe, "plan": plan, "repeat": 1 if entry.is_finalist else 0}
            self._trials[entry] = [
                self.brief.trial(Validation, **common, **one._asdict()) for one in self.brief.splits
            ]
        return self._trials[entry]

    def stage(self, entries: list[Entry]) -> Stage:
        return {
            trial: f"Testing {entry.recipe.title.lower()} on a left-out domain, with the {entry.option.title}"
            for entry in entries
            for trial in self.trials(entry)
        }

    def are_done(self, entries: list[Entry], results: Results) -> bool:
        return all(trial in results for entry in entries for trial in self.trials(entry))

    def is_unavailable(self, entry: Entry, results: Results) -> bool:
        return any(results[trial].is_unavailable for trial in self.trials(entry) if trial in results)

    def standing(self, entry: Entry, results: Results) -> Standing | None:
        """It is over the splits that have finished, and None if those leave too little to judge by."""
        finished = [results[trial] for trial in self.trials(entry) if trial in results]
        if (entry, len(finished)) not in self._standings:
            # Only the training domains' marks are read, whatever else a shared trial was scored on.
            parts = [
                np.stack(
                    [marks.rows, marks.is_right, marks.labels, marks.groups, np.full(len(marks.rows), place)]
                )
                for result in finished
                for place, domain in enumerate(self.brief.domains)
                if (marks := result.by_domain.get(domain))
            ]
            self._standings[entry, len(finished)] = (
                _standing(np.concatenate(parts, axis=1)) if parts else None
            )
        return self._standings[entry, len(finished)]

    def standings(self, entries: list[Entry], results: Results) -> dict[Entry, Standing]:
        return {entry: standing for entry in entries if (standing := self.standing(entry, results))}


def _standing(columns: np.ndarray) -> Standing | None:
    rows, first, image_of = np.unique(columns[0], return_index=True, return_inverse=True)
    hits, (labels, groups, domains) = (
        np.bincount(image_of, columns[1]) / np.bincount(image_of),
        columns[2:, first],
    )
    if len(rows) < LEAST_IMAGES or len(np.unique(labels)) < 2:
        return None
    return Standing(rows, hits, labels, groups, domains, balance.measure(hits, labels, groups, domains))
