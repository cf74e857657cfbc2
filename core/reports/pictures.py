"""Pictures of a run's data. There are none if they have gone or changed since the run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ..augment.recipe import Recipe
from ..data import sites
from ..data.catalogue import open_dataset
from ..data.images import Dataset, Pixels
from ..data.names import is_built_in
from ..errors import LabError
from ..labelling.differences import Difference
from ..results.report import Fold, Report
from ..runs.store import Run

DRAWS = 7


def dataset_of(run: Run, report: Report) -> Dataset | None:
    # A bundle may name any data set, and opening one must not show the pictures of someone else's.
    if run.is_imported and not is_built_in(run.spec.data):
        return None
    try:
        dataset = open_dataset(run.spec.data, run.spec.seed)
    except LabError:
        return None
    return dataset if dataset.has_images_of(report.fingerprint) else None


def of_selection(run: Run, report: Report, fold: Fold) -> dict[str, list[Pixels]]:
    recipe = fold.selection and fold.selection.recipe
    if not recipe or not recipe.steps or not recipe.is_at_hand or not (dataset := dataset_of(run, report)):
        return {}
    names = tuple(name for name in dataset.domain_names if name not in (fold.held_out, dataset.test_domain))
    return augmented(dataset, names, recipe)


@lru_cache(maxsize=4)
def augmented(dataset: Dataset, names: tuple[str, ...], recipe: Recipe) -> dict[str, list[Pixels]]:
    """For a few of the named sites, a picture and then what the recipe makes of it."""
    # Torch takes seconds to load, so it waits until there is something to show.
    from ..preview.pictures import on_each_domain

    shown = on_each_domain(dataset.training_images(names), recipe, DRAWS)
    return {dataset.domain_title(dataset.domain_names[domain]): row for domain, row in shown.items()}


def site_of(run: Run) -> sites.Site | None:
    """The run's new site, unless its pictures have expired or are on another computer."""
    if run.spec.new_site and not run.is_imported:
        with suppress(LabError):
            site = sites.get(run.spec.new_site.id)
            return site if len(site.pixels) else None
    return None


def pairs(run: Run, report: Report, difference: Difference) -> Iterator[tuple[Pixels, Pixels]]:
    """Each pair is a labelled picture, and the new picture whose shape is most like it."""
    if (dataset := dataset_of(run, report)) and (new := site_of(run)):
        yield from ((dataset.pool.store[labelled], new.pixels[row]) for labelled, row in difference.pairs)
