"""Pictures of a run's new site. There are none once the site has expired, or in a run from a bundle."""

from collections.abc import Iterator
from contextlib import suppress

from ..data import sites
from ..data.images import Pixels
from ..errors import LabError
from ..labelling.differences import Difference
from ..results.report import Report
from ..runs.store import Run
from .pictures import dataset_of


def site_of(run: Run) -> sites.Site | None:
    with suppress(LabError):
        if (
            run.spec.new_site
            and not run.is_imported
            and len((site := sites.get(run.spec.new_site.id)).pixels)
        ):
            return site
    return None


def pairs(run: Run, report: Report, difference: Difference) -> Iterator[tuple[Pixels, Pixels]]:
    """Each is a labelled image, and the new picture whose shape is most like it."""
    if (dataset := dataset_of(run, report)) and (new := site_of(run)):
        yield from ((dataset.pool.store[labelled], new.pixels[row]) for labelled, row in difference.pairs)
