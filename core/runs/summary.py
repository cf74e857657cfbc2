"""A run as plain data: the JSON of the command line and the result of the Python functions."""

from statistics import fmean
from typing import Any

from ..causal import dagitty
from ..experiments.spec import RunSpec
from ..results.report import Fold, Report, Training
from ..results.tallies import accuracy_by_class
from ..review import wording
from ..review.review import Count, Review
from ..selection.rules import rule_of
from ..selection.selection import Selection
from . import finished_trials, naming, reviews
from .store import Damaged, Run

# The key "to_check" lists this many random files.
OFFERED = 30


def heading(record: Run | Damaged) -> dict[str, Any]:
    run = record if isinstance(record, Run) else None
    return {
        "id": record.id,
        "title": record.title,
        "status": run.status if run else "damaged",
        "effort": run and run.spec.effort,
        "settings": run and naming.of_run(run),
        "created": record.created.isoformat(timespec="seconds"),
        "seconds": round(run.seconds, 1) if run else 0,
        "imported": bool(run and run.is_imported),
    }


def summarise(run: Run) -> dict[str, Any]:
    summary = heading(run) | {"error": run.error or None, "spec": run.spec.model_dump(mode="json")}
    if (report := run.report) is None:
        return summary
    summary |= {"rule": run.spec.rule, "device": report.device, "notes": list(report.notes)}
    selections = [_selection(run.spec, fold.selection, fold) for fold in report.folds if fold.selection]
    if report.new_site:
        return summary | _labelled(reviews.of(run)) | {"selections": selections}
    if not run.spec.methods:
        return summary | selections[0]
    results = [
        _result(report, fold, one)
        for fold in report.folds
        for one in fold.trainings
        if one.score or one.diverged
    ]
    return summary | {"verdict": report.verdict, "results": results, "selections": selections}


def counts_of(counts: list[Count]) -> list[dict[str, Any]]:
    return [
        {"label": one.label, "count": one.count, "interval": one.interval and [*one.interval]}
        for one in counts
    ]


def _labelled(review: Review) -> dict[str, Any]:
    site, estimate = review.site, review.estimate
    return {
        "verdict": wording.verdict(review),
        "differences": site.sentences,
        "outside": any(one.is_outside for one in site.differences or ()),
        "estimate": estimate and estimate.model_dump(mode="json"),
        "recipe": site.recipe and site.recipe.text,
        "adaptation": site.adaptation,
        "method": site.method,
        "predictions": [one.as_json() for one in review.table],
        "to_check": [site.predictions[row].file for row in review.first_proof.order[:OFFERED]],
        "to_review": [site.predictions[row].file for row in review.to_review],
        "reviewed": len(review.given),
        "target": review.answers.target,
        "at_least": review.at_least,
        "finished": review.is_finished,
        "counts": counts_of(review.counts),
        "skipped": [{"file": file, "reason": reason} for file, reason in site.skipped],
    }


def _selection(spec: RunSpec, selection: Selection, fold: Fold) -> dict[str, Any]:
    return {
        "held_out": fold.held_out,
        "graph": fold.graph and dagitty.write(fold.graph.graph(spec.data)),
        "selected": [recipe.text for recipe in selection.selected],
        "recipe": selection.recipe and selection.recipe.text,
        "verdict": selection.verdict,
        **({} if selection.planted is None else {"planted": list(selection.planted)}),
        **rule_of(spec.rule).summary(selection),
        "affinities": [
            {"name": one.recipe.text, "affinity": one.affinity, "diversity": one.diversity}
            for one in selection.characters
        ],
    }


def _result(report: Report, fold: Fold, training: Training) -> dict[str, Any]:
    balanced, score = training.balanced, training.score
    return {
        "method": training.method,
        "held_out": fold.held_out,
        "balanced_accuracy": balanced and balanced.score.mean,
        "interval": balanced and list(balanced.interval),
        "guessing": balanced and balanced.guessing,
        "beats_guessing": balanced and balanced.beats_guessing,
        "missed_classes": balanced and list(balanced.missed),
        "test_images": balanced and balanced.images,
        "model": training.model_title or None,
        "model_reason": training.model_reason or None,
        "members": [
            {"name": one.title, "weight": one.weight, "balanced_accuracy": one.accuracy}
            for one in training.members
        ],
        "accuracy": score and score.mean,
        "standard_error": score and score.standard_error,
        "diverged": bool(training.diverged),
        "weight": training.weight,
        "domain_readout": fmean(training.domain_readouts) if training.domain_readouts else None,
        "accuracies": list(training.accuracies),
        "recipe": training.recipe.text,
        "by_class": _by_class(report, training),
    }


def _by_class(report: Report, training: Training) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for (domain, label), accuracy in accuracy_by_class(finished_trials.tallies(training.trials)).items():
        found.setdefault(report.domain_names[domain], {})[report.class_names[label]] = accuracy
    return found
