"""What a comparison means, in a sentence."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from ..augment.recipe import Recipe
from ..experiments.methods import method_of
from ..scores import Score, clearly_differ
from ..words import counted, listing
from .report import Fold, Training

FEW_IMAGES = 200

# Scores are kept by method, and None stands for a method that diverged.
Scores = Mapping[str, Score | None]


def of_fold(title: str, trainings: Sequence[Training], images: int) -> str:
    scores = {training.method: training.score for training in trainings}
    where = f"On the unseen domain {title}" if title else "On images set aside from the training domains"
    sentences = [_compare(where, scores)]
    if not title:
        sentences.append("No domain was held out, so this says nothing about a new one.")
    if images < FEW_IMAGES:
        # The margin is twice the largest standard error that a share of this many images can have.
        sentences.append(
            f"With only {counted(images, 'image')} to test on, each figure may be off by "
            f"{100 / images**0.5:.0f} points."
        )
    return " ".join(sentences)


def of_all(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return folds[0].verdict
    return _compare(f"Averaged over the {len(folds)} unseen domains", averages(folds))


def against_truth(
    picks: Mapping[str, Sequence[Recipe]], candidates: Sequence[Recipe], planted: Sequence[str]
) -> str:
    listed = {step.name for candidate in candidates for step in candidate.steps}
    parts = [
        f"In this world, the domain’s marks are undone by {listing(planted)}."
        if planted
        else "In this world, nothing marks the domain once the label is known."
    ]
    for rule, selected in picks.items():
        found = dict.fromkeys(step.name for recipe in selected for step in recipe.steps)
        missed, extra = (
            [name for name in planted if name not in found],
            [name for name in found if name not in planted],
        )
        faults = [
            f"{fault} {listing(names)}"
            for fault, names in (("missed", missed), ("needlessly picked", extra))
            if names
        ]
        parts.append(f"{rule} {', and '.join(faults) or 'got it right'}.")
    if unlisted := [name for name in planted if name not in listed]:
        parts.append(f"Add {listing(unlisted)} to the candidates: no rule can pick what it is not offered.")
    return " ".join(parts)


def average(same: Sequence[Training]) -> Score | None:
    """One method's mean over the folds, with its standard error over seeds."""
    if not all(one.is_done and one.score for one in same):
        return None
    return Score.of([fmean(seed) for seed in zip(*(one.accuracies for one in same), strict=True)])


def averages(folds: Sequence[Fold]) -> Scores:
    return {same[0].method: average(same) for same in zip(*(fold.trainings for fold in folds), strict=True)}


def of_several(where: str, scores: Mapping[str, Score], baseline: str) -> str:
    """Which of `scores`, by name, is best, and which differences are within the noise."""
    best, *rest = sorted(scores, key=lambda name: -scores[name].mean)
    opening = f"{where}, {best} is best, at {scores[best].mean:.1%}."
    if any(score.standard_error is None for score in scores.values()):
        return f"{opening} With one seed, any difference may be luck."
    tied = [name for name in rest if not clearly_differ(scores[name], scores[best])]
    sentences = [
        opening,
        f"Its lead over {listing(tied)} is within the noise between seeds."
        if tied
        else "Its lead is more than the noise between seeds.",
    ]
    if baseline in rest:
        level, others = scores[baseline], [name for name in (best, *rest) if name != baseline]
        clear = [name for name in others if clearly_differ(scores[name], level)]
        groups = {
            "Clearly better than": [name for name in clear if scores[name].mean > level.mean],
            "Within the noise of": [name for name in others if name not in clear],
            "Clearly worse than": [name for name in clear if scores[name].mean < level.mean],
        }
        sentences.append(f"With {baseline}, accuracy is {level.mean:.1%}.")
        sentences += [f"{relation} that: {listing(names)}." for relation, names in groups.items() if names]
    return " ".join(sentences)


def _compare(where: str, by_method: Scores) -> str:
    scores = {method_of(method).subject: score for method, score in by_method.items() if score}
    baseline = next((one.subject for one in map(method_of, by_method) if one.is_baseline), "")
    if len(scores) == 2 and baseline in scores:
        level = scores.pop(baseline)
        ((name, score),) = scores.items()
        sentences = [
            f"{where}, accuracy is {score.mean:.1%} with {name} and {level.mean:.1%} with {baseline}: "
            f"{_difference(score, level)}."
        ]
    elif len(scores) > 1:
        sentences = [of_several(where, scores, baseline)]
    else:
        sentences = [f"{where}, accuracy is {score.mean:.1%} with {name}." for name, score in scores.items()]
    if diverged := [method_of(method).subject for method, score in by_method.items() if not score]:
        sentences.append(f"Training diverged with {listing(diverged)}: the loss stopped being a number.")
    return " ".join(sentences)


def _difference(score: Score, baseline: Score) -> str:
    if score == baseline:
        return "no difference"
    points = (score.mean - baseline.mean) * 100
    change = f"a {'gain' if points >= 0 else 'loss'} of {abs(points):.1f} points"
    if score.standard_error is None:
        return f"{change}, from one seed, so it may be luck"
    return (
        change
        if clearly_differ(score, baseline)
        else f"{change}, but the seeds vary enough for that to be luck"
    )
