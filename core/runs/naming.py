"""The words that tell two runs on the same pictures apart."""

import re

from ..augment.recipe import Recipe
from ..experiments.spec import RunSpec
from .store import Run

LONGEST_RECIPE_IN_FILE_NAME = 60


def settings(spec: RunSpec, *selected: Recipe) -> str:
    if spec.new_site and spec.new_site.is_predicted:
        return "no training"
    recipes = [f"recipe “{spec.recipe.title}”"] if spec.recipe else []
    recipes += [f"selected recipe “{one.short_title}”" for one in selected[:1]]
    if len(selected) > 1:
        recipes[-1] = f"{len(selected)} selected recipes"
    return ", ".join([f"{spec.rule} rule", *recipes, f"{spec.effort} effort", f"seed {spec.seed}"])


def of_run(run: Run) -> str:
    return settings(run.spec, *_selected(run))


def in_full(run: Run) -> str:
    return f"{run.title} ({of_run(run)})"


def file_stem(run: Run, own: Recipe | None = None) -> str:
    """The name of a download, without its ending. A model gives its `own` recipe in place of the run's."""
    recipe = next(filter(None, (own, run.spec.recipe, *_selected(run))), Recipe())
    steps = "-".join(step.name for step in recipe.steps)[:LONGEST_RECIPE_IN_FILE_NAME]
    words = f"sda {run.spec.rule} {steps} seed {run.spec.seed} {run.created:%Y %m %d %H%M%S}"
    return re.sub(r"\W+", "-", words)


def _selected(run: Run) -> list[Recipe]:
    """Each site that is left out has a selection of its own, and they often agree."""
    if not run.report:
        return []
    recipes = [fold.selection.recipe for fold in run.report.folds if fold.selection]
    return [*dict.fromkeys(recipe for recipe in recipes if recipe is not None)]
