"""How far a run has come, and what it is doing."""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from ..augment.recipe import Recipe
from ..words import counted
from . import cost
from .methods import METHODS
from .report import Progress
from .setting import Results, Setting
from .stacks import is_stackable
from .trial import Trial, Underway


def measure(
    setting: Setting,
    trials: Iterable[tuple[str | None, Trial]],
    results: Results,
    underway: Mapping[Trial, Underway],
    speeds: cost.Speeds,
) -> Progress:
    """`trials` is all of the run's, in order, each with the domain that is held out at the time."""
    total = left = seconds_left = 0.0
    activity = ""
    seen: set[Hashable] = set()
    for held_out, trial in trials:
        share_left = 0 if trial in results else 1 - underway.get(trial, Underway()).share_done
        if trial in underway and not activity:
            activity = _describe(setting, trial, held_out, underway)
        for key, work in _work(setting, trial):
            if key not in seen:
                seen.add(key)
                total += work.reference_seconds
                left += work.reference_seconds * share_left
                seconds_left += work.seconds(speeds) * share_left
    return Progress(activity=activity, share_done=1 - left / total, seconds_left=seconds_left)


def _work(setting: Setting, trial: Trial) -> Iterator[tuple[Hashable, cost.Work]]:
    """Each piece under a key, because trials share features and folds share trials."""
    if trial.guard:
        yield trial, cost.of_guard(trial.guard)
        return
    plan = trial.plan
    counts = setting.counts(trial.domains, plan)
    yield trial, cost.of_training(plan, sum(counts))
    if plan.network == "frozen":
        for recipe in {trial.recipe, Recipe()}:
            for domain, count in zip(trial.domains, counts, strict=True):
                views = plan.views if recipe.steps else 1
                yield (plan.side, recipe, domain, count), cost.of_features(plan, count * views)
    if plan.backbone and trial.held_out is not None:
        size = setting.test_sizes[trial.held_out]
        count = min(size, plan.test_images or size)
        key = (plan.side, Recipe(), trial.held_out, count) if plan.network == "frozen" else (trial, "test")
        yield key, cost.of_features(plan, count)


def _describe(
    setting: Setting, trial: Trial, held_out: str | None, underway: Mapping[Trial, Underway]
) -> str:
    if trial.guard:
        return "Weighing the candidates"
    if trial.plan.backbone and not trial.recipe.steps and not trial.repeat and not underway[trial].share_done:
        return f"Loading {trial.plan.backbone.title}"
    recipe = trial.recipe.title.lower()
    if is_stackable(trial) and (
        others := sum(is_stackable(one) and one.repeat == trial.repeat for one in underway) - 1
    ):
        recipe += f" and {counted(others, 'other candidate')}"
    if objective := trial.plan.objective:
        published = (
            one for one in METHODS.values() if one.published and one.published.objective == objective
        )
        recipe = next(published, METHODS[objective.name]).subject
        if trial.is_tuning:
            return f"Trying {recipe} at strength {objective.weight:g}"
    is_probe = trial.predicts == "domain"
    doing, seeds = (
        ("Trying", setting.selection_seeds) if is_probe else ("Training with", setting.training_seeds)
    )
    where = (
        f", {setting.dataset.domain_title(held_out)} held out"
        if held_out and len(setting.held_outs) > 1
        else ""
    )
    return f"{doing} {recipe}, seed {trial.repeat + 1} of {seeds}{where}"
