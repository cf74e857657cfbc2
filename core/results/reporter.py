"""Puts a run's report together from the results so far."""

from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

from .. import balance
from ..experiments.fold_schedule import FoldSchedule
from ..experiments.method import Assignment
from ..experiments.schedule import Schedule
from ..trials.cost import START_UP_SECONDS, Speeds
from ..trials.final import Final, FinalResult
from ..trials.trial import Results, Trial, Underway
from ..versions import versions
from ..words import listing
from . import balanced, notes, progress, site_reporter, verdicts
from .report import Fold, MemberScore, Report, Training


class Reporter:
    def __init__(self, schedule: Schedule, machines_notes: tuple[str, ...] = ()):
        self.schedule, self.context, self.dataset = schedule, schedule.context, schedule.context.dataset
        self.warnings = tuple(notes.warnings_of(self.context))
        self.notes = (*self.warnings, *machines_notes, *notes.of_run(schedule))
        self._share_done = 0.0
        self._balanced: dict[Hashable, dict[str, balanced.Balanced]] = {}

    def estimate(self, speeds: Speeds) -> float:
        """The seconds that the run will take if no trial can be reused."""
        return START_UP_SECONDS + progress.measure(self.schedule, {}, {}, speeds).seconds_left

    def report(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: Speeds, device: str
    ) -> Report:
        folds = tuple(self._fold(fold, results, underway) for fold in self.schedule.folds)
        measured = progress.measure(self.schedule, results, underway, speeds)
        # A decision can add work that was not foreseen, and a bar that runs backwards would look broken.
        self._share_done = max(self._share_done, measured.share_done)
        return Report(
            device=device,
            notes=self.notes,
            warnings=self.warnings,
            class_names=self.dataset.class_names,
            domain_names=self.dataset.domain_names,
            domain_unit=self.dataset.domain_unit,
            domain_sizes=tuple(self.context.sizes.training.values()),
            fingerprint=self.dataset.fingerprint,
            versions=versions(),
            folds=folds,
            new_site=site_reporter.report(self.schedule.of_site, results) if self.schedule.of_site else None,
            verdict=verdicts.of_all(folds) if all(fold.verdict for fold in folds) else "",
            progress=measured.but(share_done=self._share_done),
        )

    def _fold(self, schedule: FoldSchedule, results: Results, underway: Mapping[Trial, Underway]) -> Fold:
        held_out, selection = schedule.held_out, schedule.selection(results, underway)
        if selection and selection.verdict and (planted := self.dataset.planted) is not None:
            truth = verdicts.against_truth(schedule.rule.picks(selection), schedule.setup.candidates, planted)
            selection = selection.but(planted=planted, against_truth=truth)
        title = "" if held_out is None else self.dataset.domain_title(held_out)
        is_selecting = selection and not selection.verdict
        trainings = [] if is_selecting else self._trainings(schedule.assignments(results), results, underway)
        is_done = trainings and all(training.is_done for training in trainings)
        return Fold(
            held_out=held_out,
            held_out_title=title,
            selection=selection,
            trainings=tuple(trainings),
            graph=next((results[one].graph for one in schedule.graphing(results) if one in results), None),
            first_answer="" if is_done else _first_answer(schedule, results, title),
            verdict=verdicts.of_fold(title, trainings) if is_done else "",
        )

    def _trainings(
        self, assignments: Mapping[str, Assignment], results: Results, underway: Mapping[Trial, Underway]
    ) -> list[Training]:
        trainings, marks = [], {}
        for name, assignment in assignments.items():
            trials = self.context.methods[name].final_trials(assignment, results)
            trainings.append(self._training(name, assignment, trials, results, underway))
            if trainings[-1].score:
                marks[name] = [results[trial].marks for trial in trials if trial in results]
        # Comparing methods image by image takes a moment, so it is redone only when a trial has finished.
        if (key := tuple((one.trials, one.diverged) for one in trainings)) not in self._balanced:
            self._balanced[key] = balanced.of_methods(marks, self.dataset.class_names)
        return [one.but(balanced=self._balanced[key].get(one.method)) for one in trainings]

    def _training(
        self,
        name: str,
        assignment: Assignment,
        trials: Sequence[Final],
        results: Results,
        underway: Mapping[Trial, Underway],
    ) -> Training:
        method, first = self.context.methods[name], trials[0]
        ended: dict[str, FinalResult] = {one.digest(): results[one] for one in trials if one in results}
        finished = {key: result for key, result in ended.items() if not result.diverged}
        seeds, tried = [*finished.values()], method.tried(assignment, results)
        begun = [*seeds, *(underway[trial].so_far for trial in trials if trial in underway)]
        # A method may bring a network of its own in place of the one that the rule chose.
        has_chosen_model = first.plan.network == assignment.plan.network
        objective = first.plan.objective
        probe = next((one for one in method.probes(assignment) if one in results), None)
        counts = self.context.sizes.sampled(probe.domains, probe.plan.images_per_domain) if probe else []
        return Training(
            method=name,
            recipe=first.recipe,
            seeds=len(trials),
            accuracies=tuple(result.held_out or 0 for result in seeds),
            trials=tuple(finished),
            model=key if (key := first.digest()) in finished else None,
            validation=tuple(result.validation for result in seeds),
            curves=tuple(
                result.curve for result in begun if isinstance(result, FinalResult) and result.curve
            ),
            diverged=len(ended) - len(finished),
            weight=objective.weight if objective and len(tried) == len(method.weights) else None,
            tried=tuple(tried.items()),
            model_title=assignment.model.title if has_chosen_model else "",
            model_reason=assignment.model.reason if has_chosen_model else "",
            members=tuple(
                MemberScore(title=member.plan.title, weight=member.weight, accuracy=fmean(by_seed))
                for member, *by_seed in zip(first.members, *(one.alone for one in seeds), strict=False)
                if by_seed
            ),
            domain_readouts=tuple(one.domain_readout for one in seeds if one.domain_readout is not None),
            site_told=(results[probe].validation, max(counts) / sum(counts)) if probe else None,
        )


def _first_answer(schedule: FoldSchedule, results: Results, title: str) -> str:
    scores = [
        f"the {trial.plan.title} scores {balance.accuracy(marks.is_right, marks.labels):.0%}"
        for trial in schedule.first_answers()
        if trial in results
        for marks in results[trial].by_domain.values()
    ]
    return f"A first answer, before any vote: on {title}, {listing(scores)}." if scores else ""
