"""Puts a run's report together from the results so far."""

from collections.abc import Hashable, Mapping
from statistics import fmean

from .. import balance
from ..experiments.fold_schedule import FoldSchedule
from ..experiments.method import Assignment, Method
from ..experiments.schedule import Schedule
from ..trials.cost import START_UP_SECONDS, Speeds
from ..trials.final import FinalResult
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
        """The run takes about this many seconds if no trial can be reused."""
        return START_UP_SECONDS + progress.measure(self.schedule, {}, {}, speeds).seconds_left

    def report(
        self, results: Results, underway: Mapping[Trial, Underway], speeds: Speeds, device: str
    ) -> Report:
        folds = tuple(self._fold(fold, results, underway) for fold in self.schedule.folds)
        measured = progress.measure(self.schedule, results, underway, speeds)
        # A decision can add work that was not foreseen, and a bar that runs backwards would look broken.
        self._share_done = max(self._share_done, measured.share_done)
        verdict = verdicts.of_all(folds) if all(fold.verdict for fold in folds) else ""
        new_site = site_reporter.report(self.schedule.of_site, results) if self.schedule.of_site else None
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
            new_site=new_site,
            verdict=verdict,
            progress=measured.but(share_done=self._share_done),
        )

    def _fold(self, schedule: FoldSchedule, results: Results, underway: Mapping[Trial, Underway]) -> Fold:
        held_out, selection, planted = (
            schedule.held_out,
            schedule.selection(results, underway),
            self.dataset.planted,
        )
        if selection and selection.verdict and planted is not None:
            sentence = verdicts.against_truth(
                schedule.rule.picks(selection), schedule.setup.candidates, planted
            )
            selection = selection.but(planted=planted, against_truth=sentence)
        graph = next((results[one].graph for one in schedule.graphing(results) if one in results), None)
        title = "" if held_out is None else self.dataset.domain_title(held_out)
        first_answer = _first_answer(schedule, results, title)
        fold = Fold(
            held_out=held_out,
            held_out_title=title,
            selection=selection,
            first_answer=first_answer,
            graph=graph,
        )
        if not self.context.methods or (selection and not selection.verdict):
            return fold
        assignments, methods = schedule.assignments(results), self.context.methods
        trainings = [
            _training(name, methods[name], one, results, underway).but(
                site_told=self._site_told(methods[name], one, results)
            )
            for name, one in assignments.items()
        ]
        # Comparing methods image by image takes a moment, so it is redone only when a trial has finished.
        if (key := (held_out, *(one.trials for one in trainings))) not in self._balanced:
            marks = {
                one.method: [
                    results[trial].marks
                    for trial in methods[one.method].final_trials(assignments[one.method], results)
                    if trial in results
                ]
                for one in trainings
                if one.score
            }
            self._balanced[key] = balanced.of_methods(marks, self.dataset.class_names)
        trainings = [
            one.but(balanced=self._balanced[key].get(one.method) if one.score else None) for one in trainings
        ]
        is_done = all(training.is_done for training in trainings)
        fold = fold.but(trainings=trainings)
        return fold.but(verdict=verdicts.of_fold(title, trainings), first_answer="") if is_done else fold

    def _site_told(
        self, method: Method, assignment: Assignment, results: Results
    ) -> tuple[float, float] | None:
        for probe in (one for one in method.probes(assignment) if one in results):
            counts = self.context.sizes.sampled(probe.domains, probe.plan.images_per_domain)
            return results[probe].validation, max(counts) / sum(counts)
        return None


def _first_answer(schedule: FoldSchedule, results: Results, title: str) -> str:
    scores = [
        f"the {trial.plan.title} scores {balance.accuracy(marks.is_right, marks.labels):.0%}"
        for trial in schedule.first_answers()
        if trial in results
        for marks in results[trial].by_domain.values()
    ]
    return f"A first answer, before any vote: on {title}, {listing(scores)}." if scores else ""


def _training(
    name: str, method: Method, assignment: Assignment, results: Results, underway: Mapping[Trial, Underway]
) -> Training:
    trials, tried = method.final_trials(assignment, results), method.tried(assignment, results)
    ended: dict[str, FinalResult] = {trial.digest(): results[trial] for trial in trials if trial in results}
    finished = {key: result for key, result in ended.items() if not result.diverged}
    begun = [*finished.values(), *(underway[trial].so_far for trial in trials if trial in underway)]
    objective = trials[0].plan.objective
    # A method may bring a network of its own in place of the one that the rule chose.
    has_chosen_model = trials[0].plan.network == assignment.plan.network
    return Training(
        method=name,
        recipe=trials[0].recipe,
        seeds=len(trials),
        accuracies=tuple(result.held_out or 0 for result in finished.values()),
        trials=tuple(finished),
        model=key if (key := trials[0].digest()) in finished else None,
        validation=tuple(result.validation for result in finished.values()),
        curves=tuple(result.curve for result in begun if isinstance(result, FinalResult) and result.curve),
        diverged=len(ended) - len(finished),
        weight=objective.weight if objective and len(tried) == len(method.weights) else None,
        tried=tuple(tried.items()),
        model_title=assignment.model.title if has_chosen_model else "",
        model_reason=assignment.model.reason if has_chosen_model else "",
        members=tuple(
            MemberScore(title=member.plan.title, weight=member.weight, accuracy=fmean(by_seed))
            for member, *by_seed in zip(
                trials[0].members, *(one.alone for one in finished.values()), strict=False
            )
            if by_seed
        ),
        domain_readouts=tuple(
            one.domain_readout for one in finished.values() if one.domain_readout is not None
        ),
    )
