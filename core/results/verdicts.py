"""What a comparison means, in a sentence."""

from collections.abc import Iterator, Mapping, Sequence

from ..augment.recipe import Recipe
from ..experiments.methods import method_of
from ..words import counted, listing
from . import balanced
from .balanced import Balanced
from .report import Fold, Training

FEW_IMAGES, FEW_GROUPS = 200, 10
NAMED_CLASSES = 4
LUCK = "the luck of the test pictures and of training"

# This holds each method's figure, or None if the method diverged.
Figures = Mapping[str, Balanced | None]


def of_fold(title: str, trainings: Sequence[Training]) -> str:
    figures = {training.method: training.balanced for training in trainings}
    where = f"On the left-out site {title}" if title else "On pictures set aside from the training sites"
    ranked = _best_first(figures)
    sentences = [*_compare(where, figures), *_missed(ranked)]
    if not title:
        sentences.append("No site was left out, so this says nothing about a new one.")
    if (images := min((one.images for one in ranked.values()), default=FEW_IMAGES)) < FEW_IMAGES:
        sentences.append(f"With only {counted(images, 'picture')} to test on, go by the intervals.")
    measured = [one.measured for one in ranked.values()]
    if any(one.groups < FEW_GROUPS and one.least_size < one.effective_size / 2 for one in measured):
        sentences.append(
            "The test pictures come from few groups, such as patients, so the intervals are wide."
        )
    return " ".join(sentences)


def of_all(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return folds[0].verdict
    figures = averages(folds)
    sentences = [*_compare(f"Averaged over the {len(folds)} left-out sites", figures)]
    for best, mean in [*_best_first(figures).items()][:1]:
        own = {
            fold.held_out_title: one.balanced
            for fold in folds
            for one in fold.trainings
            if one.method == best and one.balanced
        }
        if mean.beats_guessing and (lost := [name for name in own if not own[name].beats_guessing]):
            sentences.append(f"On {listing(lost)}, even {_named(best)} cannot be told from guessing.")
        if missed := [f"{_classes(one)} on {name}" for name, one in own.items() if one.missed]:
            listed = "; ".join(missed[:NAMED_CLASSES]) + ("; and more" if missed[NAMED_CLASSES:] else "")
            sentences.append(f"With {_named(best)}, the model misses most pictures of {listed}.")
    return " ".join(sentences)


def against_truth(
    picks: Mapping[str, Sequence[Recipe]], candidates: Sequence[Recipe], planted: Sequence[str]
) -> str:
    listed = {step.name for candidate in candidates for step in candidate.steps}
    parts = [
        f"In this world, the site’s marks are undone by {listing(planted)}."
        if planted
        else "In this world, nothing marks the site once the class is known."
    ]
    for rule, selected in picks.items():
        found = dict.fromkeys(step.name for recipe in selected for step in recipe.steps)
        faults = []
        if missed := [name for name in planted if name not in found]:
            faults.append(f"missed {listing(missed)}")
        if extra := [name for name in found if name not in planted]:
            faults.append(f"picked the unplanted {listing(extra)}")
        parts.append(f"{rule} {', and '.join(faults) or 'got it right'}.")
    if unlisted := [name for name in planted if name not in listed]:
        parts.append(f"Add {listing(unlisted)} to the candidates: no rule can pick what it is not offered.")
    return " ".join(parts)


def average(same: Sequence[Training | None]) -> Balanced | None:
    """One method's mean over the held-out domains, once it has a figure for each."""
    parts = [one.balanced for one in same if one and one.is_done and one.balanced]
    return balanced.average(parts) if len(parts) == len(same) else None


def averages(folds: Sequence[Fold]) -> Figures:
    return {same[0].method: average(same) for same in zip(*(fold.trainings for fold in folds), strict=True)}


def of_several(where: str, figures: Figures, baseline: str = "") -> str:
    """Says which figure is best, and which differences could be luck.

    A figure's key is the name of a method, or else the words that stand for it in a sentence.
    """
    ranked = _best_first(figures)
    best, *rest = ranked
    tied = [key for key in rest if not ranked[best].clearly_differs(ranked[key], key)]
    sentences = [
        f"{where}, {_named(best)} is best, with a balanced accuracy of {_in_full(ranked[best])}.",
        f"Its lead over {_named(*tied)} is within {LUCK}." if tied else f"Its lead is more than {LUCK}.",
    ]
    if baseline in rest:
        level = ranked.pop(baseline)
        clear = [key for key in ranked if level.clearly_differs(ranked[key], key)]
        groups = {
            "Clearly better than": [key for key in clear if ranked[key].score.mean > level.score.mean],
            "Within the noise of": [key for key in ranked if key not in clear],
            "Clearly worse than": [key for key in clear if ranked[key].score.mean < level.score.mean],
        }
        sentences.append(f"With {_named(baseline)}, it is {level}.")
        sentences += [f"{relation} that: {_named(*keys)}." for relation, keys in groups.items() if keys]
    return " ".join(sentences)


def _compare(where: str, by_method: Figures) -> Iterator[str]:
    figures = {method: one for method, one in by_method.items() if one}
    baseline = next((method for method in figures if method_of(method).is_baseline), "")
    unproven = [method for method, one in figures.items() if not one.beats_guessing]
    blind = [method for method in unproven if not figures[method].seems_to_have_learnt]
    # A model that has learnt nothing is the first thing to know, whatever its figure looks like.
    if blind and len(blind) == len(figures):
        yield f"{where}, the model has learnt nothing that does better than guessing."
        where, blind, unproven = "There", [], []
    if len(others := [method for method in figures if method != baseline] or [*figures]) > 1:
        yield of_several(where, figures, baseline)
    elif others:
        (method,) = others
        yield f"{where}, balanced accuracy with {_named(method)} is {_in_full(figures[method])}."
        if len(figures) == 2:
            difference = _difference(figures[method], figures[baseline], baseline)
            yield f"With {_named(baseline)} it is {figures[baseline]}, so {difference}."
    if len(figures) > 1 and any(len(one.by_seed) == 1 for one in figures.values()):
        points = f"{balanced.USUAL_LUCK_OF_TRAINING * 100:.0f} points"
        yield f"Each model was trained once, so the luck of training is assumed to be the usual {points}."
    if blind:
        yield f"With {_named(*blind)}, the model has learnt nothing that does better than guessing."
    if untold := [method for method in unproven if method not in blind]:
        yield f"With {_named(*untold)}, there is too little to test on to tell the model from guessing."
    if diverged := [method for method in by_method if method not in figures]:
        yield f"Training diverged with {_named(*diverged)}: the loss stopped being a number."


def _best_first(figures: Figures) -> dict[str, Balanced]:
    """Leaves out the methods that diverged."""
    found = [(key, one) for key, one in figures.items() if one]
    return dict(sorted(found, key=lambda pair: -pair[1].score.mean))


def _named(*methods: str, last: str = "and") -> str:
    return listing(dict.fromkeys(method_of(method).subject for method in methods), last)


def _in_full(figure: Balanced) -> str:
    interval = "95% interval {:.0f} to {:.0f}".format(*(end * 100 for end in figure.interval))
    return f"{figure.score.mean:.1%} ({interval}), where guessing gives {figure.guessing:.0%}"


def _difference(figure: Balanced, level: Balanced, baseline: str) -> str:
    if figure.by_seed == level.by_seed:
        return "there is no difference"
    points = (figure.score.mean - level.score.mean) * 100
    change = f"the {'gain' if points >= 0 else 'loss'} of {abs(points):.1f} points"
    relation = "more than" if figure.clearly_differs(level, baseline) else "within"
    return f"{change} is {relation} {LUCK}"


def _missed(ranked: Mapping[str, Balanced]) -> Iterator[str]:
    """Among many methods, only the best one's misses are worth a sentence."""
    said: dict[str, list[str]] = {}
    for method in [*ranked][: 2 if len(ranked) == 2 else 1]:
        if ranked[method].missed:
            said.setdefault(_classes(ranked[method]), []).append(method)
    for classes, methods in said.items():
        yield f"With {_named(*methods, last='or')}, the model misses most pictures of {classes}."


def _classes(figure: Balanced) -> str:
    names = [f"“{name}” ({share:.0%} right)" for name, share in figure.missed.items()]
    if more := names[NAMED_CLASSES:]:
        names[NAMED_CLASSES:] = [counted(len(more), "more class", "more classes")]
    return listing(names)
