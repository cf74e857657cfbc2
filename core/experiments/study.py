"""Turns a spec into trials, and their results into a report. Nothing here imports torch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..augment.recipe import Recipe
from ..data.images import Dataset
from ..errors import LabError
from ..selection import paper
from ..selection.scores import Score
from ..training.plan import Plan
from ..words import counted
from . import cost, verdicts
from .efforts import SELECTION_SEEDS, TRAINING_SEEDS, plans_for
from .report import Candidate, Fold, Progress, Report, Selection, Training
from .spec import RunSpec
from .trial import CurvePoint, Trial, TrialResult

MIN_IMAGES_PER_DOMAIN = 5

Results = Mapping[Trial, TrialResult]


@dataclass(frozen=True)
class Underway:
    """How far a trial has come."""

    share_done: float = 0.0
    curve: Sequence[CurvePoint] = ()


def _seed_by_seed(groups: Iterable[list[Trial]]) -> list[Trial]:
    """So that the whole picture shows early, and then sharpens."""
    return list(dict.fromkeys(chain.from_iterable(zip(*groups, strict=True))))


class Study:
    """Raises a LabError at once if the spec cannot be carried out on the data."""

    def __init__(self, spec: RunSpec, dataset: Dataset, device: str):
        self.spec, self.dataset, self.device = spec, dataset, device
        self.plans = plans_for(spec, dataset)
        self.selection_seeds = spec.seeds or SELECTION_SEEDS
        self.training_seeds = spec.seeds or TRAINING_SEEDS[spec.effort]
        self._sizes = dict(zip(dataset.domain_names, np.bincount(dataset.pool.domains).tolist(), strict=True))
        each_in_turn = spec.hold_out is None and spec.methods
        self.held_outs = dataset.domain_names if each_in_turn else (spec.hold_out,)
        self._check()
        self._probes = {held_out: self._probes_of(held_out) for held_out in self.held_outs}

    def stages(self, results: Results) -> Iterator[list[Trial]]:
        """Trials of one plan that can run in any order. Put their results in `results` before taking more."""
        return (stage for _, stage in self._stages(results) if stage)

    def reference_seconds(self, trial: Trial) -> float:
        return cost.reference_seconds(trial, sum(self._counts(trial.domains, trial.plan)))

    def estimate(self, speeds: cost.Speeds) -> float:
        """Seconds, if no trial can be reused."""
        return cost.START_UP_SECONDS + self._progress({}, {}, speeds).seconds_left

    def report(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: cost.Speeds, device: str
    ) -> Report:
        folds = tuple(self._fold(held_out, results, underway) for held_out in self.held_outs)
        return Report(
            device=device,
            folds=folds,
            verdict=verdicts.of_all(folds) if all(fold.verdict for fold in folds) else "",
            progress=self._progress(results, underway, speeds),
        )

    def _check(self) -> None:
        dataset, spec = self.dataset, self.spec
        if spec.hold_out is not None:
            dataset.domain_index(spec.hold_out)
        left = len(self._domains(self.held_outs[0]))
        if spec.selects and left < 2:
            raise LabError(
                "SDA needs at least two domains to train on, because it works by telling them apart. "
                f"{dataset.title} has {counted(len(dataset.domain_names), 'domain')}"
                + (", and one is held out." if left < len(dataset.domain_names) else ".")
            )
        if not left:
            raise LabError(f"{dataset.title} has one domain, so holding it out leaves nothing to train on.")
        for name in {name for held_out in self.held_outs for name in self._domains(held_out)}:
            if self._sizes[name] < MIN_IMAGES_PER_DOMAIN:
                raise LabError(
                    f"The domain “{name}” has only {counted(self._sizes[name], 'image')}. "
                    f"Training needs at least {MIN_IMAGES_PER_DOMAIN} in each."
                )

    def _domains(self, held_out: str | None) -> tuple[str, ...]:
        return tuple(name for name in self.dataset.domain_names if name != held_out)

    def _counts(self, domains: Sequence[str], plan: Plan) -> list[int]:
        return [min(self._sizes[name], plan.images_per_domain or self._sizes[name]) for name in domains]

    def _trial(self, recipe: Recipe, repeat: int, **rest: object) -> Trial:
        common = {"fingerprint": self.dataset.fingerprint, "seed": self.spec.seed, "device": self.device}
        return Trial.checked(recipe=recipe, repeat=repeat, **common, **rest)

    def _probes_of(self, held_out: str | None) -> dict[Recipe, list[Trial]]:
        """The domain classifiers. They are not even told which domain is held out."""
        probe = {"predicts": "domain", "domains": self._domains(held_out), "plan": self.plans.selection}
        return {
            recipe: [self._trial(recipe, repeat, **probe) for repeat in range(self.selection_seeds)]
            for recipe in ((Recipe(), *self.spec.candidates) if self.spec.selects else ())
        }

    def _finals_of(self, held_out: str | None, selection: Selection | None) -> dict[str, list[Trial]]:
        # Until the selection is in, any recipe serves to count the time that its training will take.
        selected = (selection and selection.recipe) or next(iter(self.spec.candidates), Recipe())
        recipes = {"erm": Recipe(), "sda": selected}
        final = {"predicts": "label", "domains": self._domains(held_out), "plan": self.plans.training}
        return {
            method: [
                self._trial(recipes[method], repeat, held_out=held_out, **final)
                for repeat in range(self.training_seeds)
            ]
            for method in self.spec.methods
        }

    def _stages(self, results: Results) -> Iterator[tuple[str | None, list[Trial]]]:
        for held_out in self.held_outs:
            yield held_out, _seed_by_seed(self._probes[held_out].values())
            yield (
                held_out,
                _seed_by_seed(self._finals_of(held_out, self._selection(held_out, results)).values()),
            )

    def _selection(self, held_out: str | None, results: Results) -> Selection | None:
        if not self.spec.selects:
            return None
        candidates = tuple(
            Candidate(
                recipe=recipe, accuracies=tuple(results[one].validation for one in trials if one in results)
            )
            for recipe, trials in self._probes[held_out].items()
        )
        counts = self._counts(self._domains(held_out), self.plans.selection)
        selection = Selection(
            candidates=candidates, chance=max(counts) / sum(counts), seeds=self.selection_seeds
        )
        if any(len(candidate.accuracies) < self.selection_seeds for candidate in candidates):
            return selection
        scores = {candidate.recipe: Score.of(candidate.accuracies) for candidate in candidates}
        unaugmented = scores.pop(Recipe())
        selected = paper.select(scores)
        verdict = paper.verdict(scores, unaugmented, selection.chance)
        return selection.but(selected=selected, recipe=Recipe.joined(selected), verdict=verdict)

    def _fold(self, held_out: str | None, results: Results, underway: Mapping[Trial, Underway]) -> Fold:
        selection = self._selection(held_out, results)
        title = "" if held_out is None else self.dataset.domain_title(held_out)
        fold = Fold(held_out=held_out, held_out_title=title, selection=selection)
        if not self.spec.methods or (selection and not selection.verdict):
            return fold
        trainings = []
        for method, trials in self._finals_of(held_out, selection).items():
            finished = [results[trial] for trial in trials if trial in results]
            growing = [tuple(underway[trial].curve) for trial in trials if trial in underway]
            trainings.append(
                Training(
                    method=method,
                    recipe=trials[0].recipe,
                    seeds=len(trials),
                    accuracies=tuple(result.held_out or 0 for result in finished),
                    validation=tuple(result.validation for result in finished),
                    curves=tuple(filter(None, (*(result.curve for result in finished), *growing))),
                )
            )
        is_done = all(len(training.accuracies) == training.seeds for training in trainings)
        return fold.but(trainings=trainings, verdict=verdicts.of_fold(title, trainings) if is_done else "")

    def _progress(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: cost.Speeds
    ) -> Progress:
        total = left = seconds_left = 0.0
        activity = ""
        for held_out, trial in ((key, one) for key, stage in self._stages(results) for one in stage):
            seconds = self.reference_seconds(trial)
            total += seconds
            if trial in results:
                continue
            if trial in underway:
                seconds *= 1 - underway[trial].share_done
                activity = activity or self._describe(trial, held_out)
            left += seconds
            seconds_left += seconds * speeds.get(cost.kind_of_work(trial), 1)
        return Progress(activity=activity, share_done=1 - left / total, seconds_left=seconds_left)

    def _describe(self, trial: Trial, held_out: str | None) -> str:
        recipe = trial.recipe.text if trial.recipe.steps else "no augmentation"
        doing, seeds = (
            ("Trying", self.selection_seeds)
            if trial.predicts == "domain"
            else ("Training with", self.training_seeds)
        )
        where = (
            f", {self.dataset.domain_title(held_out)} held out"
            if held_out and len(self.held_outs) > 1
            else ""
        )
        return f"{doing} {recipe}, seed {trial.repeat + 1} of {seeds}{where}"
