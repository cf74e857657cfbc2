"""What a comparison means, in a sentence."""

from collections.abc import Sequence
from statistics import fmean

from ..selection.scores import Score, clearly_differ
from ..words import counted, listing
from .report import Fold, Selection, Training

FEW_IMAGES = 200
_SUBJECTS = {"erm": "no augmentation", "sda": "SDA’s selection", "recipe": "your recipe"}


def of_fold(title: str, trainings: Sequence[Training], images: int) -> str:
    scores = {training.method: Score.of(training.accuracies) for training in trainings}
    where = f"On the unseen domain {title}" if title else "On images set aside from the training domains"
    sentences = [_compare(where, scores)]
    if not title:
        sentences.append("No domain was held out, so this says nothing about a new one.")
    if images < FEW_IMAGES:
        # Twice the largest standard error that a share of this many can have.
        sentences.append(
            f"With only {counted(images, 'image')} to test on, each figure may be off by "
            f"{100 / images**0.5:.0f} points."
        )
    return " ".join(sentences)


def of_all(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return folds[0].verdict
    return _compare(f"Averaged over the {len(folds)} unseen domains", averages(folds))


def against_truth(selection: Selection, planted: Sequence[str]) -> str:
    listed = {step.name for candidate in selection.candidates for step in candidate.recipe.steps}
    rules = {"The guarded rule": selection.selected} if selection.findings else {}
    rules["The paper’s rule"] = selection.paper_selected
    parts = [
        f"In this world, the domain’s marks are undone by {listing(planted)}."
        if planted
        else "In this world, nothing marks the domain once the label is known."
    ]
    for rule, selected in rules.items():
        found = dict.fromkeys(step.name for recipe in selected for step in recipe.steps)
        missed, extra = (
            [name for name in planted if name not in found],
            [name for name in found if name not in planted],
        )
        faults = [f"missed {listing(missed)}"] * bool(missed) + [
            f"needlessly picked {listing(extra)}"
        ] * bool(extra)
        parts.append(f"{rule} {', and '.join(faults) or 'got it right'}.")
    if unlisted := [name for name in planted if name not in listed]:
        parts.append(f"Add {listing(unlisted)} to the candidates: no rule can pick what it is not offered.")
    return " ".join(parts)


def averages(folds: Sequence[Fold]) -> dict[str, Score]:
    """Each method's mean over the folds, with its standard error over seeds."""
    return {
        same[0].method: Score.of(
            [fmean(seed) for seed in zip(*(one.accuracies for one in same), strict=True)]
        )
        for same in zip(*(fold.trainings for fold in folds), strict=True)
    }


def _compare(where: str, scores: dict[str, Score]) -> str:
    baseline = scores.get("erm")
    others = {method: score for method, score in scores.items() if method != "erm"}
    if baseline is None or not others:
        return " ".join(
            f"{where}, accuracy is {score.mean:.1%} with {_SUBJECTS[method]}."
            for method, score in scores.items()
        )
    return " ".join(
        f"{where}, accuracy is {score.mean:.1%} with {_SUBJECTS[method]} and {baseline.mean:.1%} with no "
        f"augmentation: {_difference(score, baseline)}."
        for method, score in others.items()
    )


def _difference(score: Score, baseline: Score) -> str:
    if score == baseline:
        return "no difference"
    points = (score.mean - baseline.mean) * 100
    change = f"a {'gain' if points >= 0 else 'loss'} of {abs(points):.1f} points"
    if score.standard_error is None:
        return f"{change}, from one seed, so it may be luck"
    return change if clearly_differ(score, baseline) else f"{change}, which is within the noise between seeds"
