"""Each job from its arguments to its result, for the command line and for Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ..audit.result import Audit
from ..data.catalogue import COLORED, coloured, existing_path, locate, open_dataset, quietly
from ..data.imports import library
from ..data.imports.source import Progress, Reading
from ..data.memory import answers, keeping
from ..data.memory.pictures import is_path
from ..data.mnist import Colouring
from ..data.unlabelled import open_pictures
from ..errors import LabError
from ..experiments.arguments import make_spec
from ..experiments.spec import NewSite, RunSpec
from ..models.predictions import Predicted
from ..results.report import Report
from ..review.answers import Answers
from ..review.review import Review
from ..runs import labelling, models, new_sites, owners, reviews, store
from ..runs.launch import run_here
from ..runs.store import Run
from . import own_transforms

Place = str | PathLike[str]
# This is a Place, or images or answers in memory, in any of the forms that docs/python.md lists.
Data = Any
# These are the names of images from memory, in the order in which they were given.
Files = list[str] | None
DATA_OPTIONS = (*Reading.model_fields, *Colouring.model_fields)


def run(
    data: Data,
    options: dict[str, Any],
    progress: Progress = quietly,
    on_report: Callable[[Report], None] = lambda _: None,
) -> Run:
    return run_here(_spec_of(data, options, progress), on_report)


def _spec_of(data: Data, options: dict[str, Any], progress: Progress) -> RunSpec:
    # The settings are read twice, which would exhaust a generator.
    settings = {
        name: [*value] if isinstance(value, Iterator) else value
        for name, value in options.items()
        if name not in DATA_OPTIONS
    }
    # A spec comes first, so that a bad setting is refused before a long import.
    spec = make_spec("", **own_transforms.with_stand_ins(settings))
    name = find_data(data, {name: value for name, value in options.items() if name in DATA_OPTIONS}, progress)
    spec = make_spec(name, **own_transforms.adopted(settings, partial(open_dataset, name, spec.seed)))
    own_transforms.check_unchanged(spec)
    return spec


def run_labelling(
    data: Data,
    options: dict[str, Any],
    progress: Progress = quietly,
    on_report: Callable[[Report], None] = lambda _: None,
) -> Run:
    options = dict(options)
    new, given, adapts, retrains = map(options.pop, ("new", "checked", "adapt", "retrain"))
    if retrains and given is None:
        raise LabError("Retraining needs checked pictures to learn from: give their table with --checked.")
    spec = _spec_of(data, options, progress)
    dataset = open_dataset(spec.data, spec.seed)
    with _pictures(new) as (place, files):
        site = labelling.site_at(fspath(place), dataset, progress, encoding=options.get("encoding"))
    with new_sites.awaiting_run(site.id):
        table = answers.as_table(given, files, "checked")
        labels = (
            labelling.read_answers(table, site.files, dataset.class_names, may_add=False) if table else {}
        )
        spec = spec.but(new_site=NewSite(id=site.id, adapts=adapts))
        return run_here(spec, on_report, Answers.given_at_first(labels, are_learnt=retrains))


def run_review(run_id: str, target: float | None, given: Data) -> Run:
    owners.check_mine(run_id)
    run = store.get(run_id)
    if not (files := [*reviews.of(run).rows]):
        raise LabError(f"Run {run_id} is {run.status}, and has no labels to review yet.")
    # Images from memory are named by their places, and others can be given by their places in `predictions`.
    table = answers.as_table(given, sorted(files), "answers")

    def changed(review: Review) -> Review:
        review = review if target is None else review.aiming_at(target)
        if not table:
            return review
        return review.answered(labelling.read_answers(table, files, review.classes, may_add=True))

    reviews.change(run, changed)
    return run


def run_model(
    model: Place,
    images: Data,
    adapt: bool,
    method: str | None,
    hold_out: str | None,
    progress: Progress = quietly,
    encoding: str | None = None,
) -> Predicted:
    path = existing_path(fspath(model))
    key = None if path else models.key_of(_run_named(fspath(model)), method, hold_out)
    with (
        _pictures(images) as (place, _),
        open_pictures(Path(place).expanduser(), encoding=encoding) as pictures,
    ):
        # Torch loads only once the model and the pictures have been found.
        from ..models import batches, downloaded
        from ..models.model import load

        opened = downloaded.open_model(path) if path else load(str(key))
        return batches.predict_all(opened, pictures, progress, adapt=adapt)


@contextmanager
def _pictures(images: Data) -> Iterator[tuple[Place, Files]]:
    if is_path(images):
        yield images, None
    else:
        with keeping.as_pictures(images) as kept:
            yield kept


def _run_named(text: str) -> Run:
    if not owners.of(text):
        raise LabError(f"“{text}” is neither a run’s id, as `sda-lab runs` lists them, nor a model’s file.")
    return store.get(text)


def run_audit(data: Data, predictions: Data, options: dict[str, Any], progress: Progress = quietly) -> Audit:
    name, files = _found(data, options, progress)
    from ..audit import auditor  # Torch loads only once the images have been found.

    table = answers.as_table(predictions, files, "predictions")
    return auditor.audit(open_dataset(name), library.get(name), table)


def find_data(data: Data, options: dict[str, Any], progress: Progress = quietly) -> str:
    return _found(data, options, progress)[0]


def _found(data: Data, options: dict[str, Any], progress: Progress) -> tuple[str, Files]:
    given = {name: value for name, value in options.items() if value is not None}
    if colouring := {name: given.pop(name) for name in Colouring.model_fields if name in given}:
        if not is_path(data) or data != COLORED:
            raise LabError(f"Label noise and flip rates are settings of {COLORED} alone.")
        data = coloured(Colouring.checked(**colouring))
    reading = Reading.checked(**given)
    return (
        (locate(fspath(data), reading, progress), None)
        if is_path(data)
        else keeping.keep(data, reading, progress)
    )
