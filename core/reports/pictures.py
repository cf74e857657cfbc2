"""Pictures of a run's data. There are none if the images have gone or changed since the run."""

from functools import lru_cache

from ..augment.recipe import Recipe
from ..data.catalogue import open_dataset
from ..data.images import Dataset, Pixels
from ..data.names import is_built_in
from ..errors import LabError
from ..results.report import Fold, Report
from ..runs.store import Run

DRAWS = 7


def dataset_of(run: Run, report: Report) -> Dataset | None:
    # A bundle may name any data set, and must not be a way to see it.
    if run.is_imported and not is_built_in(run.spec.data):
        return None
    try:
        dataset = open_dataset(run.spec.data, run.spec.seed)
    except LabError:
        return None
    return dataset if dataset.has_images_of(report.fingerprint) else None


def of_selection(run: Run, report: Report, fold: Fold) -> dict[str, list[Pixels]]:
    """For a few training domains, an image and then what the selected recipe makes of it."""
    recipe = fold.selection and fold.selection.recipe
    if not recipe or not recipe.steps or not recipe.is_at_hand or not (dataset := dataset_of(run, report)):
        return {}
    return _augmented(dataset, fold.held_out, recipe)


@lru_cache(maxsize=4)
def _augmented(dataset: Dataset, held_out: str | None, recipe: Recipe) -> dict[str, list[Pixels]]:
    # Torch takes seconds to load, so it waits until there is something to show.
    from ..preview.pictures import on_each_domain

    names = [name for name in dataset.domain_names if name not in (held_out, dataset.test_domain)]
    shown = on_each_domain(dataset.training_images(names), recipe, DRAWS)
    return {dataset.domain_title(dataset.domain_names[domain]): row for domain, row in shown.items()}
