"""The trials of one selection, and what the rules make of their results."""

from collections.abc import Mapping
from statistics import fmean

from ..augment.recipe import Recipe
from ..selection import paper
from ..selection.guarded import wording
from ..selection.scores import Score
from .report import Candidate, Selection
from .setting import Results, Setting, seed_by_seed
from .trial import Trial, Underway


class Ranking:
    """It is given the training domains, and is not even told which one is held out."""

    def __init__(self, setting: Setting, domains: tuple[str, ...]):
        self.setting, self.folds, plan = setting, setting.folds(domains), setting.plans.selection
        # For each recipe and seed, a trial for each fold. An idle recipe shares those of no augmentation.
        self._trials = {
            recipe: [
                [
                    setting.trial(
                        Recipe() if recipe.changes_nothing(setting.dataset.channels) else recipe,
                        repeat,
                        predicts="domain",
                        domains=fold,
                        plan=plan,
                    )
                    for fold in self.folds
                ]
                for repeat in range(setting.selection_seeds)
            ]
            for recipe in (Recipe(), *setting.spec.candidates)
        }
        self._search = setting.trial(
            Recipe(), 0, predicts="domain", domains=domains, plan=plan, guard=setting.guard
        )
        self.stage = [self._search] * bool(setting.guard) + self._in_order()

    def _in_order(self) -> list[Trial]:
        by_recipe = [[trial for folds in seeds for trial in folds] for seeds in self._trials.values()]
        if self.setting.plans.selection.network == "frozen":
            # A recipe's features are the slow part, and its seeds then cost next to nothing.
            return list(dict.fromkeys(trial for trials in by_recipe for trial in trials))
        return sorted(seed_by_seed(by_recipe), key=lambda trial: trial.repeat)

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection:
        selection = self._by_the_paper(results)
        if not self.setting.guard:
            return selection
        latest = results.get(self._search) or underway.get(self._search)
        findings = latest.findings if latest else None
        if not (findings and self._search in results and selection.verdict):
            return selection.but(findings=findings, selected=(), recipe=None, verdict="")
        return selection.but(
            findings=findings,
            selected=[part.candidate for part in findings.parts],
            recipe=findings.recipe,
            verdict=wording.verdict(findings),
            reasons={one.text: wording.reason(findings, one) for one in self.setting.spec.candidates},
        )

    def _by_the_paper(self, results: Results) -> Selection:
        setting = self.setting
        candidates = tuple(
            Candidate(
                recipe=recipe,
                accuracies=tuple(
                    fmean(results[trial].validation for trial in folds)
                    for folds in seeds
                    if all(trial in results for trial in folds)
                ),
            )
            for recipe, seeds in self._trials.items()
        )
        sizes = [setting.counts(fold, setting.plans.selection) for fold in self.folds]
        chance = fmean(max(counts) / sum(counts) for counts in sizes)
        selection = Selection(
            candidates=candidates, chance=chance, seeds=setting.selection_seeds, folds=len(self.folds)
        )
        if any(len(candidate.accuracies) < setting.selection_seeds for candidate in candidates):
            return selection
        scores = {candidate.recipe: Score.of(candidate.accuracies) for candidate in candidates}
        unaugmented = scores.pop(Recipe())
        selected = paper.select(scores)
        verdict = paper.verdict(scores, unaugmented, chance)
        return selection.but(
            selected=selected,
            recipe=Recipe.joined(selected),
            verdict=verdict,
            paper_selected=selected,
            paper_verdict=verdict,
        )
