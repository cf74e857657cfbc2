"""The steps around a run that labels a new site: its pictures, its checks, and its retraining."""

from pathlib import Path

from ..data import answers, sites
from ..data.catalogue import existing_path
from ..data.images import Dataset
from ..data.imports.source import Progress
from ..data.unlabelled import open_pictures, open_unlabelled
from ..errors import LabError
from ..experiments.spec import RunSpec
from ..results.trust import NO_CLASS, Checks
from ..words import listing
from . import checks, new_sites, owners


def site_at(text: str, dataset: Dataset, progress: Progress, encoding: str | None = None) -> sites.Site:
    """`text` is a path, the id of a site that is kept already, or "unlabelled" for the data set's own."""
    if path := existing_path(text):
        return keep_site(path, dataset, progress, encoding=encoding)
    if sites.is_id(text):
        return sites.get(text)
    if text == "unlabelled":
        return keep_unlabelled(dataset, progress)
    raise LabError(f"There is no file or folder at “{text}”.")


def keep_site(
    path: Path, dataset: Dataset, progress: Progress, *, is_upload: bool = False, encoding: str | None = None
) -> sites.Site:
    new_sites.make_room()
    with open_pictures(path, is_upload=is_upload, encoding=encoding) as pictures:
        return sites.keep(
            path.name if path.is_dir() else path.name.split(".")[0],
            pictures,
            dataset.side,
            dataset.view,
            progress,
        )


def keep_unlabelled(dataset: Dataset, progress: Progress) -> sites.Site:
    new_sites.make_room()
    with open_unlabelled(dataset) as pictures:
        return sites.keep("the unlabelled pictures", pictures, dataset.side, dataset.view, progress)


def keep_domain(dataset: Dataset, domain: str, most: int) -> sites.Site:
    new_sites.make_room()
    return sites.keep_domain(dataset, domain, most)


def read_checks(table: Path, site: sites.Site, class_names: tuple[str, ...]) -> Checks:
    given = {}
    for row, text in answers.read_checks(table, site.files).items():
        if (label := answers.class_named(text, class_names) if text else NO_CLASS) is None:
            raise LabError(
                f"{table.name} calls {site.files[row]} “{text}”, which is not one of the classes: "
                f"{listing(class_names[:20], 'or')}."
            )
        given[site.files[row]] = label
    return Checks.of_table(given, site.files)


def record(run_id: str, file: str, label: str | None, *, is_drawn: bool) -> None:
    """A label of None takes the check back."""

    def changed(old: Checks) -> Checks:
        # While a page is redrawn, the last picture's buttons can still hear the key meant for the next.
        if is_drawn and label is not None and file in old.drawn:
            return old
        # Putting right a check of a random picture keeps it among the random ones.
        part = "drawn" if is_drawn or file in old.drawn else "picked"
        others = {name: said for name, said in getattr(old, part).items() if name != file}
        return old.but(**{part: others if label is None else others | {file: label}})

    owners.check_mine(run_id)
    checks.change(run_id, changed)


def taught_by(spec: RunSpec, checked: Checks) -> RunSpec:
    assert spec.new_site
    taught = sorted((file, label) for file, label in checked.every.items() if label != NO_CLASS)
    return spec.but(new_site=spec.new_site.but(taught=taught))


def hand_on(run_id: str, checked: Checks | None) -> None:
    """A new run gets its checks before it is stored, so that no kill can leave it without them."""
    if checked and checked.every:
        checks.change(
            run_id, lambda own: Checks(drawn=checked.drawn | own.drawn, picked=checked.picked | own.picked)
        )
