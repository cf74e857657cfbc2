"""The paper's rule: select what makes a domain classifier least accurate."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from statistics import fmean
from typing import Any, TypeVar

from ..augment.recipe import Recipe
from ..scores import Score, clearly_differ
from ..trials.probe import Probe
from ..trials.trial import Results, Stage, Trial, Underway
from ..words import listing
from .rule import Evidence, Rule
from .selection import Candidate, Selection

Key = TypeVar("Key")

# Table 6 has a candidate exactly on the boundary, which rounding must not push out.
ROUNDING = 1e-9
# A classifier that beats guessing by less than this has found next to nothing to hide.
LITTLE_SIGNAL = 0.05


class PaperRule(Rule):
    title = "The paper’s alone"
    subject = "The paper’s rule"

    def stages(self, results: Results) -> Iterator[Stage]:
        yield self._probe_stage

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection:
        setup, seeds = self.setup, self.setup.selection_seeds
        candidates = tuple(
            Candidate(
                recipe=recipe,
                accuracies=tuple(
                    fmean(results[trial].validation for trial in folds)
                    for folds in repeats
                    if all(trial in results for trial in folds)
                ),
            )
            for recipe, repeats in self._probes.items()
        )
        sizes = [setup.sampled(fold, setup.plans.selection.images_per_domain) for fold in setup.folds]
        chance = fmean(max(counts) / sum(counts) for counts in sizes)
        selection = Selection(candidates=candidates, chance=chance, seeds=seeds, folds=len(sizes))
        if any(len(candidate.accuracies) < seeds for candidate in candidates):
            return selection
        scores = {candidate.recipe: Score.of(candidate.accuracies) for candidate in candidates}
        unaugmented = scores.pop(Recipe())
        selected, sentence = select(scores), verdict(scores, unaugmented, chance)
        return selection.but(
            selected=selected,
            recipe=Recipe.joined(selected),
            verdict=sentence,
            paper_selected=selected,
            paper_verdict=sentence,
        )

    @classmethod
    def evidence(cls, selection: Selection) -> list[Evidence]:
        caption = (
            "Each bar is a classifier that learns to name the site from augmented pictures and is tested on "
            "untouched ones. Guessing is always naming the largest site."
        )
        if selection.seeds > 1:
            caption += f" Whiskers are one standard error over {selection.seeds} repeats."
        if selection.folds > 1:
            caption += f" Each bar is a mean over {selection.folds} tries, each without one training site."
        heading = "The paper’s rule: what hides the site?"
        return [Evidence(heading, "domain_accuracy", selection.paper_verdict, caption)]

    @classmethod
    def picks(cls, selection: Selection) -> dict[str, tuple[Recipe, ...]]:
        return {PaperRule.subject: selection.paper_selected}

    @classmethod
    def summary(cls, selection: Selection) -> dict[str, Any]:
        return {
            "chance": selection.chance,
            "folds": selection.folds,
            "paper_selected": [recipe.text for recipe in selection.paper_selected],
            "candidates": [
                {
                    "name": candidate.recipe.text,
                    "domain_accuracy": score.mean,
                    "standard_error": score.standard_error,
                    "accuracies": list(candidate.accuracies),
                }
                for candidate in selection.candidates
                if (score := candidate.score)
            ],
        }

    @cached_property
    def _probes(self) -> dict[Recipe, list[list[Probe]]]:
        """For each recipe and repeat, there is a probe for each fold."""
        setup = self.setup

        def probes(recipe: Recipe, repeat: int) -> list[Probe]:
            # A recipe that cannot change a pixel shares the probes of no augmentation.
            recipe = Recipe() if recipe.changes_nothing(setup.channels) else recipe
            probe = partial(setup.trial, Probe, recipe=recipe, repeat=repeat, plan=setup.plans.selection)
            return [probe(domains=fold) for fold in setup.folds]

        repeats = range(setup.selection_seeds)
        return {one: [probes(one, repeat) for repeat in repeats] for one in (Recipe(), *setup.candidates)}

    @cached_property
    def _probe_stage(self) -> Stage:
        by_recipe = [[probe for folds in repeats for probe in folds] for repeats in self._probes.values()]
        # A frozen probe's features are its slow part, so a recipe's repeats go together. Other probes go
        # repeat by repeat, so that the whole picture shows early and then sharpens.
        groups = by_recipe if self.setup.plans.selection.is_frozen else zip(*by_recipe, strict=True)
        seeds = self.setup.selection_seeds
        return {
            probe: f"Trying {probe.recipe.title.lower()}, repeat {probe.repeat + 1} of {seeds}"
            for group in groups
            for probe in group
        }


def select(scores: Mapping[Key, Score]) -> list[Key]:
    """Takes the lowest domain accuracy and all within its standard error, the lowest first."""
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
        f"The paper’s rule selected {names}: trained with {one}, a classifier names the site of "
        f"{lowest.mean:.0%} of pictures, against {unaugmented.mean:.0%} with no augmentation and "
        f"{chance:.0%} by guessing."
    )
    if tied:
        ties = listing(recipe.title.lower() for recipe in tied)
        sentence += f" Within one standard error of that, and so kept too: {ties}."
    if unaugmented.mean - chance < LITTLE_SIGNAL:
        return f"{sentence} It can barely tell these sites apart anyway, so this pick means little."
    if lowest.mean >= unaugmented.mean or not clearly_differ(lowest, unaugmented):
        return f"{sentence} That is no clear drop, but this rule always picks something."
    if lowest.mean - chance > (unaugmented.mean - chance) / 2:
        return f"{sentence} Most of what marks the site is still there, so the pick may not help."
    if lowest.standard_error is None:
        return f"{sentence} Each was trained once, so there is no telling how much of that is luck."
    return sentence
