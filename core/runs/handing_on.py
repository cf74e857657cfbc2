"""What becomes of a reviewed site's pictures: they are sorted into folders, or join the labelled images."""

import io
import json
import zipfile
from collections.abc import Iterator
from itertools import chain, count
from pathlib import PurePosixPath
from tempfile import TemporaryFile

from ..charts.pictures import image_of
from ..data import sites, uploading
from ..data.answers import CANNOT_TELL, CHECKED, NO_CLASS_WORDS
from ..data.catalogue import open_dataset
from ..data.formats.view import View
from ..data.images import Dataset, Pixels
from ..data.imports import library
from ..data.imports.source import Progress
from ..errors import LabError
from ..paths import home
from ..review.review import Review
from .store import Run

# Each is a picture's name, its pixels, and its cells in a table.
Labelled = Iterator[tuple[str, Pixels, dict[str, str]]]


def class_folders(review: Review, site: sites.Site) -> bytes:
    """A zip with a folder for each class. Where no original was kept, it holds the picture as it was read."""
    file, names, folders = io.BytesIO(), _Names(), _Names()
    labels = [
        one.remark if one.remark == CANNOT_TELL else one.label or NO_CLASS_WORDS for one in review.by_row
    ]
    folder_of = {label: folders.free(_flat(label)) for label in sorted(set(labels))}
    with zipfile.ZipFile(file, "w") as archive:
        for row, (label, one) in enumerate(zip(labels, review.by_row, strict=True)):
            original, name = site.original(row), f"{folder_of[label]}/{_flat(one.file)}"
            archive.writestr(
                names.free(name if original else _png_name(name)), original or _as_png(site.pixels[row])
            )
    return file.getvalue()


def add_to_labelled(run: Run, review: Review, site: sites.Site, progress: Progress) -> library.Entry:
    """Makes a new data set, so that the runs on the old one stay as they are."""
    dataset = open_dataset(run.spec.data, run.spec.seed, progress)
    if dataset.view != View():
        raise LabError(
            "These labelled pictures are read with a scale, slice or bands of their own, which a copy would "
            "lose. Download the pictures in class folders, and put them beside the other sites’ folders."
        )
    names, lines = _Names(), []
    with TemporaryFile(dir=home("cache")) as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, pixels, cells in chain(
                _old(dataset, run.spec.hold_out), _new(dataset, run, review, site)
            ):
                archive.writestr(name := names.free(_png_name(name)), _as_png(pixels))
                lines.append(json.dumps({"file": name} | cells))
            archive.writestr("labels.jsonl", "\n".join(lines))
        file.seek(0)
        return uploading.accept([(_flat(f"{dataset.title[:60]} and {site.title[:30]}.zip"), file)], progress)


def _old(dataset: Dataset, left_out: str | None) -> Labelled:
    images = dataset.training_images(
        [one for one in dataset.domain_names if one not in (left_out, dataset.test_domain)]
    )
    own = dataset.imported
    for row, label, domain, group in zip(
        images.rows, images.labels, images.domains, images.groups, strict=True
    ):
        cells = {
            "domain": dataset.domain_title(dataset.domain_names[domain]),
            "label": dataset.class_names[label],
        }
        if own and own.has_groups:
            cells["group"] = own.group_names[group] if group < len(own.group_names) else ""
        yield library.safe_name(own.files[row] if own else str(row)).as_posix(), images.store[row], cells


def _new(dataset: Dataset, run: Run, review: Review, site: sites.Site) -> Labelled:
    """A model's labels are taken only once they are proved, and each picture's folder says whose it has."""
    domain = _Names(*(one for one in dataset.domain_names if one != run.spec.hold_out)).free(site.title)
    for row, one in enumerate(review.by_row):
        if one.label and one.remark != CANNOT_TELL and (one.remark == CHECKED or review.is_finished):
            whose = "a person" if one.remark == CHECKED else "a model"
            name = f"{_flat(domain)}/labelled by {whose}/{_flat(one.file)}"
            yield name, site.pixels[row], {"domain": domain, "label": one.label}


class _Names:
    """Numbers a name that is taken. Capitals do not count, because they do not on every disk."""

    def __init__(self, *taken: str):
        self._taken = {name.casefold() for name in taken}

    def free(self, name: str) -> str:
        suffix = PurePosixPath(name).suffix
        numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
        name = next(one for one in chain([name], numbered) if one.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def _flat(name: str) -> str:
    return "_".join(library.safe_name(name).parts)


def _png_name(name: str) -> str:
    return name if name.lower().endswith(".png") else f"{name}.png"


def _as_png(pixels: Pixels) -> bytes:
    image_of(pixels).save(file := io.BytesIO(), "png", compress_level=1)
    return file.getvalue()
