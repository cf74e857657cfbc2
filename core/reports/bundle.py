"""A finished run as one JSON file that another installation opens. It holds no picture and no weights."""

import hashlib
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from ..data import sharing
from ..errors import LabError
from ..experiments.methods import ON_PIXELS
from ..experiments.spec import RunSpec
from ..results.report import Fold, Report, Training
from ..review.answers import Answers
from ..runs import admission, finished_trials, owners, reviews, store
from ..runs.summary import summarise
from ..trials.final import FinalResult
from ..value import Value, omitted_by_default
from ..words import one_line
from . import outward

MAX_BYTES = 100_000_000
MAX_TITLE = 300
FROM_ELSEWHERE = (
    "This run came in a file from another computer. Its figures were not computed or checked here."
)

Tally = tuple[int, int, int, int]


class Bundle(Value):
    # The file also holds the run's summary, which is for people and their scripts.
    model_config = ConfigDict(extra="ignore")

    version: Literal[1]
    id: str
    title: str
    status: store.Status
    created: datetime
    seconds: float = Field(ge=0)
    spec: RunSpec
    report: Report | None
    # Each final trial's tallies are kept under its key.
    tallies: dict[str, tuple[Tally, ...]]
    checks: Answers | None = omitted_by_default(None)


def of_run(run: store.Run) -> dict[str, Any]:
    keys = [key for training in _trainings(run.report) for key in training.trials]
    spec = outward.spec_of(run.spec)
    fields = summarise(replace(run, spec=spec)) | {
        "version": 1,
        "id": sharing.alias(run.id),
        "error": run.error.replace(run.spec.data, spec.data) or None,
        "report": run.report and run.report.model_dump(mode="json"),
        "tallies": {
            key: [[*cell, count] for cell, count in finished_trials.tallies([key]).items()] for key in keys
        },
    }
    if run.report and run.report.new_site:
        fields["checks"] = reviews.of(run).answers.model_dump(mode="json")
    owners.check_exists(run.id)  # A run that was deleted meanwhile has lost its tallies.
    return fields


def open_file(content: bytes) -> str:
    """Adds the run to the store, unless it is there, and gives its id."""
    admission.check_bundle(len(content))
    bundle = Bundle.from_users_file(content, "a run’s file", "report", MAX_BYTES)
    report = bundle.report
    if bundle.status != "finished" or report is None:
        raise LabError("The run in this file had not finished. Export it again once it has.")
    if not _is_consistent(bundle, report):
        raise LabError("This run’s file is damaged: its parts do not fit together. Export the run again.")
    run_id = hashlib.sha256(bundle.digest().encode()).hexdigest()[:10]

    # Its trials get keys of their own, so that no run here reuses a result that it cannot vouch for.
    def own(key: str) -> str:
        return f"{run_id}-{key}"

    def adopted(fold: Fold) -> Fold:
        return fold.but(
            trainings=[one.but(model=None, trials=map(own, one.trials)) for one in fold.trainings]
        )

    notes = list(dict.fromkeys([FROM_ELSEWHERE, *report.notes]))
    report = report.but(folds=map(adopted, report.folds), notes=notes, is_imported=True)
    if report.new_site:
        report = report.but(new_site=report.new_site.but(model=None))
    run = store.Run(
        id=run_id,
        title=one_line(bundle.title)[:MAX_TITLE],
        spec=bundle.spec.but(scheduler=None),
        status="finished",
        created=bundle.created,
        seconds=bundle.seconds,
        error="",
        report_json=report.model_dump_json(),
    )
    store.add_finished(run, {own(key): FinalResult(tallies=cells) for key, cells in bundle.tallies.items()})
    reviews.begin(run_id, bundle.checks)
    return run_id


def _trainings(report: Report | None) -> list[Training]:
    return [training for fold in (report.folds if report else ()) for training in fold.trainings]


def _is_consistent(bundle: Bundle, report: Report) -> bool:
    """Whether everything that the pages look up by name or by position is there."""
    domains, classes = range(len(report.domain_names)), range(len(report.class_names))
    return (
        bool(report.folds)
        and 1970 < bundle.created.year < 3000
        and all(fold.held_out in (None, *report.domain_names) for fold in report.folds)
        and bool(report.new_site) == bool(bundle.spec.new_site)
        and (
            len(classes) > 1
            and len(report.new_site.predictions) == report.new_site.pictures > 0
            and (not bundle.checks or len(bundle.checks.relearnt) in (0, report.new_site.pictures))
            if report.new_site
            else all(bool(fold.selection) == bundle.spec.selects for fold in report.folds)
        )
        and all(
            tuple(one.method for one in fold.trainings)
            in (bundle.spec.methods, (*bundle.spec.methods, ON_PIXELS))
            for fold in report.folds
        )
        and all(set(one.trials) <= bundle.tallies.keys() for one in _trainings(report))
        and all(
            domain in domains and label in classes and answer in classes and 0 < count < 2**31
            for cells in bundle.tallies.values()
            for domain, label, answer, count in cells
        )
    )
