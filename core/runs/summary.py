"""A run as plain data: the JSON of the command line and the result of the Python functions."""

from statistics import fmean
from typing import Any

from ..causal import dagitty
from ..experiments.spec import RunSpec
from ..results.balanced import Balanced
from ..results.report import Fold, Report, Training
from ..results.tallies import accuracy_by_class
from ..review import wording
from ..review.review import Count, Review
from ..selection.rules import rule_of
from ..selection.selection import Selection
from . import finished_trials, naming, reviews
from .store import Damaged, Run

OFFERED = 30


def heading(run: Run | Damaged) -> dict[str, Any]:
    if isinstance(run, Damaged):
        created = run.created.isoformat(timespec="seconds")
        return {
            "id": run.id,
            "title": run.title,
            "status": "damaged",
            "effort": None,
            "settings": None,
            "created": created,
            "seconds": 0,
            "imported": False,
        }
    return {
        "id": run.id,
        "title": run.title,
        "status": run.status,
        "effort": run.spec.effort,
        "settings": naming.of_run(run),
        "created": run.created.isoformat(timespec="seconds"),
        "seconds": round(run.seconds, 1),
        "imported": run.is_imported,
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
    results = [result for fold in report.folds for result in _results(report, fold)]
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


def _results(report: Report, fold: Fold) -> list[dict[str, Any]]:
    return [
        {
            "method": training.method,
            "held_out": fold.held_out,
            **_balanced(training.balanced),
            "model": training.model_title or None,
            "model_reason": training.model_reason or None,
            "members": [
                {"name": one.title, "weight": one.weight, "balanced_accuracy": one.accuracy}
                for one in training.members
            ],
            "accuracy": training.score and training.score.mean,
            "standard_error": training.score and training.score.standard_error,
            "diverged": bool(training.diverged),
            "weight": training.weight,
            "domain_readout": fmean(training.domain_readouts) if training.domain_readouts else None,
            "accuracies": list(training.accuracies),
            "recipe": training.recipe.text,
            "by_class": _by_class(report, training),
        }
        for training in fold.trainings
        if training.score or training.diverged
    ]


def _balanced(figure: Balanced | None) -> dict[str, Any]:
    return {
        "balanced_accuracy": figure and figure.score.mean,
        "interval": figure and list(figure.interval),
        "guessing": figure and figure.guessing,
        "beats_guessing": figure and figure.beats_guessing,
        "missed_classes": figure and list(figure.missed),
        "test_images": figure and figure.images,
    }


def _by_class(report: Report, training: Training) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for (domain, label), accuracy in accuracy_by_class(finished_trials.tallies(training.trials)).items():
        found.setdefault(report.domain_names[domain], {})[report.class_names[label]] = accuracy
    return found
