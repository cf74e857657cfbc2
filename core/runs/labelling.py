"""The steps around a run that labels a new site: its pictures, and a table of answers."""

from collections.abc import Sequence
from pathlib import Path

from ..data import answers, sites
from ..data.catalogue import existing_path
from ..data.formats.view import View
from ..data.images import Dataset
from ..data.imports.decoding import Pictures
from ..data.imports.source import Progress
from ..data.unlabelled import open_pictures, open_unlabelled
from ..errors import LabError
from ..review.answers import Labels, label_named
from ..review.review import MOST_NEW_CLASSES
from ..words import listing
from . import new_sites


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
    with open_pictures(path, is_upload=is_upload, encoding=encoding) as pictures:
        return keep(title_of(path), pictures, dataset.side, dataset.view, progress)


def keep_unlabelled(dataset: Dataset, progress: Progress) -> sites.Site:
    with open_unlabelled(dataset) as pictures:
        return keep("the unlabelled pictures", pictures, dataset.side, dataset.view, progress)


def title_of(path: Path) -> str:
    return path.name if path.is_dir() else path.name.split(".")[0]


def keep(title: str, pictures: Pictures, side: int, view: View, progress: Progress) -> sites.Site:
    new_sites.make_room()
    return sites.keep(title, pictures, side, view, progress)


def keep_domain(dataset: Dataset, domain: str, most: int) -> sites.Site:
    new_sites.make_room()
    return sites.keep_domain(dataset, domain, most)


def read_answers(
    table: answers.Table, files: Sequence[str], classes: Sequence[str], *, may_add: bool
) -> Labels:
    """With `may_add`, the table can name classes beyond these."""
    given, known = Labels(), [*classes]
    for row, text in answers.read_checks(table, files).items():
        given[files[row]] = label = label_named(text, known)
        if label and label not in known:
            if not may_add:
                raise LabError(
                    f"{table.name} calls {files[row]} “{text}”, which is not one of the classes: "
                    f"{listing(classes[:20], 'or')}. `sda-lab review` takes new ones."
                )
            if len(known) - len(classes) > MOST_NEW_CLASSES:
                break  # The review refuses so many, and looking through them all would be slow.
            known.append(label)
    return given
