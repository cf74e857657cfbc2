"""Turns a spec into trials, and their results into a report. Nothing here imports torch."""

from collections.abc import Iterator, Mapping

from ..versions import versions
from . import cost, notes, progress, verdicts
from .contest import Contest
from .ranking import Ranking
from .report import Fold, Progress, Report, Selection
from .setting import Results, Setting
from .trial import Trial, Underway


class Study:
    def __init__(self, setting: Setting):
        self.setting, self.spec, self.dataset = setting, setting.spec, setting.dataset
        self.notes = notes.of_run(setting)
        self._rankings = {
            held_out: Ranking(setting, setting.domains(held_out))
            for held_out in setting.held_outs
            if self.spec.selects
        }
        self._contests = {held_out: Contest(setting, held_out) for held_out in setting.held_outs}

    def stages(self, results: Results) -> Iterator[list[Trial]]:
        """Trials that can run in any order. Put their results in `results` before taking more."""
        return (stage for _, stage in self._stages(results) if stage)

    def estimate(self, speeds: cost.Speeds) -> float:
        """Seconds, if no trial can be reused."""
        return cost.START_UP_SECONDS + self._progress({}, {}, speeds).seconds_left

    def report(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: cost.Speeds, device: str
    ) -> Report:
        folds = tuple(self._fold(held_out, results, underway) for held_out in self.setting.held_outs)
        return Report(
            device=device,
            notes=self.notes,
            class_names=self.dataset.class_names,
            domain_names=self.dataset.domain_names,
            domain_unit=self.dataset.domain_unit,
            domain_sizes=tuple(self.setting.sizes.values()),
            fingerprint=self.dataset.fingerprint,
            versions=versions(),
            folds=folds,
            verdict=verdicts.of_all(folds) if all(fold.verdict for fold in folds) else "",
            progress=self._progress(results, underway, speeds),
        )

    def _selection(
        self, held_out: str | None, results: Results, underway: Mapping[Trial, Underway]
    ) -> Selection | None:
        if not self.spec.selects:
            return None
        selection, planted = self._rankings[held_out].selection(results, underway), self.dataset.planted
        if planted is None or not selection.verdict:
            return selection
        return selection.but(planted=planted, against_truth=verdicts.against_truth(selection, planted))

    def _stages(self, results: Results) -> Iterator[tuple[str | None, list[Trial]]]:
        for held_out, contest in self._contests.items():
            if self.spec.selects:
                yield held_out, self._rankings[held_out].stage
            yield held_out, contest.tuning_stage
            yield held_out, contest.final_stage(self._selection(held_out, results, {}), results)

    def _fold(self, held_out: str | None, results: Results, underway: Mapping[Trial, Underway]) -> Fold:
        selection = self._selection(held_out, results, underway)
        title = "" if held_out is None else self.dataset.domain_title(held_out)
        fold = Fold(held_out=held_out, held_out_title=title, selection=selection)
        if not self.spec.methods or (selection and not selection.verdict):
            return fold
        trainings = self._contests[held_out].trainings(selection, results, underway)
        is_done = all(training.is_done for training in trainings)
        return fold.but(
            trainings=trainings,
            verdict=verdicts.of_fold(title, trainings, self._scored(held_out)) if is_done else "",
        )

    def _scored(self, held_out: str | None) -> int:
        """About how many images a model is scored on."""
        setting, plan = self.setting, self.setting.plans.training
        if held_out is None:
            return max(round(sum(setting.counts(setting.domains(None), plan)) * plan.validation_share), 1)
        return min(setting.test_sizes[held_out], plan.test_images or setting.test_sizes[held_out])

    def _progress(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: cost.Speeds
    ) -> Progress:
        trials = ((held_out, trial) for held_out, stage in self._stages(results) for trial in stage)
        return progress.measure(self.setting, trials, results, underway, speeds)
