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

# Figures are kept by method, and None stands for a method that diverged.
Figures = Mapping[str, Balanced | None]


def of_fold(title: str, trainings: Sequence[Training]) -> str:
    figures = {training.method: training.balanced for training in trainings}
    where = f"On the left-out site {title}" if title else "On pictures set aside from the training sites"
    sentences = [*_compare(where, figures), *_missed(figures)]
    if not title:
        sentences.append("No site was left out, so this says nothing about a new one.")
    if (images := min((one.images for one in figures.values() if one), default=FEW_IMAGES)) < FEW_IMAGES:
        sentences.append(f"With only {counted(images, 'picture')} to test on, go by the intervals.")
    if any(_rests_on_few_groups(one) for one in figures.values() if one):
        sentences.append(
            "The test pictures come from few groups, such as patients, so the intervals are wide."
        )
    return " ".join(sentences)


def _rests_on_few_groups(figure: Balanced) -> bool:
    measured = figure.measured
    return measured.groups < FEW_GROUPS and measured.least_size < measured.effective_size / 2


def of_all(folds: Sequence[Fold]) -> str:
    if len(folds) == 1:
        return folds[0].verdict
    figures = averages(folds)
    sentences = [*_compare(f"Averaged over the {len(folds)} left-out sites", figures)]
    if finished := {method: one for method, one in figures.items() if one}:
        best = max(finished, key=lambda method: finished[method].score.mean)
        own = {
            fold.held_out_title: one.balanced
            for fold in folds
            for one in fold.trainings
            if one.method == best
        }
        if finished[best].beats_guessing and (
            lost := [name for name, one in own.items() if one and not one.beats_guessing]
        ):
            sentences.append(
                f"On {listing(lost)}, even {method_of(best).subject} cannot be told from guessing."
            )
        if missed := [f"{_classes(one)} on {name}" for name, one in own.items() if one and one.missed]:
            more = "; and more" if len(missed) > NAMED_CLASSES else ""
            listed = "; ".join(missed[:NAMED_CLASSES])
            sentences.append(
                f"With {method_of(best).subject}, the model misses most pictures of {listed}{more}."
            )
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
        missed, extra = (
            [name for name in planted if name not in found],
            [name for name in found if name not in planted],
        )
        faults = [
            f"{fault} {listing(names)}"
            for fault, names in (("missed", missed), ("picked the unplanted", extra))
            if names
        ]
        parts.append(f"{rule} {', and '.join(faults) or 'got it right'}.")
    if unlisted := [name for name in planted if name not in listed]:
        parts.append(f"Add {listing(unlisted)} to the candidates: no rule can pick what it is not offered.")
    return " ".join(parts)


def average(same: Sequence[Training]) -> Balanced | None:
    """One method's mean over the held-out domains, once it has a figure for each."""
    parts = [one.balanced for one in same if one.is_done and one.balanced]
    return balanced.average(parts) if len(parts) == len(same) else None


def averages(folds: Sequence[Fold]) -> Figures:
    return {same[0].method: average(same) for same in zip(*(fold.trainings for fold in folds), strict=True)}


def of_several(
    where: str, figures: Mapping[str, Balanced], subjects: Mapping[str, str], baseline: str = ""
) -> str:
    """Says which figure is best, and which differences could be luck. `subjects` names each in a sentence."""

    def named(keys: Sequence[str]) -> str:
        return listing(subjects[key] for key in keys)

    best, *rest = sorted(figures, key=lambda key: -figures[key].score.mean)
    tied = [key for key in rest if not figures[best].clearly_differs(figures[key], key)]
    luck = _luck(*figures.values())
    sentences = [
        f"{where}, {subjects[best]} is best, with a balanced accuracy of {_in_full(figures[best])}.",
        f"Its lead over {named(tied)} is within {luck}." if tied else f"Its lead is more than {luck}.",
    ]
    if baseline in rest:
        level, others = figures[baseline], [key for key in (best, *rest) if key != baseline]
        clear = [key for key in others if level.clearly_differs(figures[key], key)]
        groups = {
            "Clearly better than": [key for key in clear if figures[key].score.mean > level.score.mean],
            "Within the noise of": [key for key in others if key not in clear],
            "Clearly worse than": [key for key in clear if figures[key].score.mean < level.score.mean],
        }
        sentences.append(f"With {subjects[baseline]}, it is {level}.")
        sentences += [f"{relation} that: {named(keys)}." for relation, keys in groups.items() if keys]
    return " ".join(sentences)


def _compare(where: str, by_method: Figures) -> Iterator[str]:
    figures = {method: one for method, one in by_method.items() if one}
    subjects = {method: method_of(method).subject for method in by_method}
    baseline = next((method for method in figures if method_of(method).is_baseline), "")
    # A model that has learnt nothing is the first thing to know, whatever its figure looks like.
    unproven = {subjects[method]: one for method, one in figures.items() if not one.beats_guessing}
    blind = [subject for subject, one in unproven.items() if not one.seems_to_have_learnt]
    if blind and len(blind) == len(figures):
        yield f"{where}, the model has learnt nothing that does better than guessing."
        where, blind = "There", []
    if len(figures) == 2 and baseline:
        level, (method,) = figures[baseline], figures.keys() - {baseline}
        yield (
            f"{where}, balanced accuracy with {subjects[method]} is {_in_full(figures[method])}. "
            f"With {subjects[baseline]} it is {level}, so {_difference(figures[method], level, baseline)}."
        )
    elif len(figures) > 1:
        yield of_several(where, figures, subjects, baseline)
    else:
        yield from (
            f"{where}, balanced accuracy with {subjects[key]} is {_in_full(one)}."
            for key, one in figures.items()
        )
    if len(figures) > 1 and any(len(one.by_seed) == 1 for one in figures.values()):
        yield "With one seed, the luck of training is not counted."
    if blind:
        yield f"With {listing(blind)}, the model has learnt nothing that does better than guessing."
    if untold := [subject for subject, one in unproven.items() if one.seems_to_have_learnt]:
        yield f"With {listing(untold)}, there is too little to test on to tell the model from guessing."
    if diverged := [subjects[method] for method, one in by_method.items() if not one]:
        yield f"Training diverged with {listing(diverged)}: the loss stopped being a number."


def _in_full(figure: Balanced) -> str:
    low, high = figure.interval
    return (
        f"{figure.score.mean:.1%} (95% interval {low * 100:.0f} to {high * 100:.0f}), where guessing gives "
        f"{figure.guessing:.0%}"
    )


def _difference(figure: Balanced, level: Balanced, baseline: str) -> str:
    if figure.by_seed == level.by_seed:
        return "there is no difference"
    points = (figure.score.mean - level.score.mean) * 100
    change = f"the {'gain' if points >= 0 else 'loss'} of {abs(points):.1f} points"
    relation = "more than" if figure.clearly_differs(level, baseline) else "within"
    return f"{change} is {relation} {_luck(figure, level)}"


def _luck(*figures: Balanced) -> str:
    """The luck that a comparison of these figures can count."""
    has_seeds = all(len(one.by_seed) > 1 for one in figures)
    return "the luck of the test pictures" + (" and the seeds" if has_seeds else "")


def _missed(by_method: Figures) -> Iterator[str]:
    """Among many methods, only the best one's misses are worth a sentence."""
    figures = sorted(
        ((one, method) for method, one in by_method.items() if one), key=lambda pair: -pair[0].score.mean
    )
    said: dict[str, list[str]] = {}
    for figure, method in figures[: 2 if len(figures) == 2 else 1]:
        if figure.missed:
            said.setdefault(_classes(figure), []).append(method_of(method).subject)
    for classes, subjects in said.items():
        yield f"With {listing(subjects, 'or')}, the model misses most pictures of {classes}."


def _classes(figure: Balanced) -> str:
    names = [f"“{name}” ({share:.0%} right)" for name, share in figure.missed.items()]
    more = (
        [counted(len(names) - NAMED_CLASSES, "more class", "more classes")]
        if len(names) > NAMED_CLASSES
        else []
    )
    return listing([*names[:NAMED_CLASSES], *more])
