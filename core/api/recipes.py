"""The recipe of a run, or one that is written out, as a callable."""

import math
from typing import TYPE_CHECKING

from ..augment.recipe import Recipe
from ..data.catalogue import open_dataset
from ..data.images import Dataset
from ..errors import LabError
from ..runs.store import Run
from ..words import listing

if TYPE_CHECKING:
    from ..augment.transform import Transform


def of_run(run: Run, hold_out: str | None = None, method: str | None = None) -> "Transform":
    """Gives the recipe that labelled the new site, or the selected one, or else the last method's."""
    if run.status != "finished" or not (report := run.report):
        raise LabError(f"Run {run.id} is {run.status}, and only a finished run has a recipe.")
    folds = [fold for fold in report.folds if hold_out in (None, fold.held_out)]
    if len(folds) != 1:
        names = listing((f"“{fold.held_out}”" for fold in report.folds if fold.held_out), "or")
        raise LabError(
            f"Run {run.id} has a recipe for each domain that it held out. Choose {names}, as in "
            "sda_lab.transform(result, hold_out=…)."
            if names
            else f"Run {run.id} held out no domain."
        )
    (fold,) = folds
    trained = {one.method: one.recipe for one in fold.trainings}
    if method is not None and method not in trained:
        raise LabError(f"Run {run.id} did not train the method “{method}”.")
    found = report.new_site or fold.selection
    recipe = trained[method] if method else found.recipe if found else fold.trainings[-1].recipe
    assert recipe is not None
    try:
        dataset = open_dataset(run.spec.data, run.spec.seed)
    except LabError:
        return of_recipe(recipe, None, None)
    return of_recipe(recipe, dataset if dataset.fingerprint == report.fingerprint else None, fold.held_out)


def of_recipe(recipe: Recipe, dataset: Dataset | None, hold_out: str | None) -> "Transform":
    from ..augment.transform import Transform
    from ..data.splits import sample
    from ..training.feed import FITTED_EXAMPLES

    if dataset is None:
        if fitted := [step.augmentation.title for step in recipe.steps if step.augmentation.is_fitted]:
            raise LabError(
                f"“{fitted[0]}” borrows from training images, and there are none at hand. Give them, as in "
                f"sda_lab.transform({recipe.text!r}, data=…)."
            )
        return Transform(recipe)
    if hold_out is not None:
        dataset.domain_index(hold_out)
    if not recipe.is_fitted:
        return Transform(recipe, dataset.channels, dataset.side)
    if not (domains := [one for one in dataset.domain_names if one not in (hold_out, dataset.test_domain)]):
        raise LabError(f"{dataset.title} has one domain, so holding it out leaves nothing to borrow from.")
    examples = sample(dataset.training_images(domains), math.ceil(FITTED_EXAMPLES / len(domains)), 0)
    return Transform(recipe, dataset.channels, dataset.side, examples.pixels())
