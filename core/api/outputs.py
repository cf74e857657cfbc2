"""Refuses an output that would replace one of the job's inputs. Call these before any work."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ..data.catalogue import existing_path, find_entry
from ..data.imports import discover
from ..data.imports.named_files import Tree
from ..data.imports.rows import Listing
from ..data.imports.source import ARCHIVE_SUFFIXES, Reading, stem_of
from ..data.imports.trees import open_tree
from ..data.memory.pictures import is_path
from ..data.unlabelled import list_pictures
from ..errors import LabError
from ..paths import home
from ..runs import owners, store
from .jobs import Data, Place

# These parts of the home folder hold what commands read.
STORED = ("runs.sqlite*", "datasets", "sites", "models", "checks")


def check_labelling(output: Place | None, data: Data, new: Data, options: Mapping[str, Any]) -> None:
    reading = Reading.checked(
        **{name: options[name] for name in Reading.model_fields if options.get(name) is not None}
    )
    others = (_files_at(options.get(name)) for name in ("checked", "model"))
    _check(output, chain(_labelled(data, reading), _unlabelled(new, reading.encoding), *others))


def check_predicting(output: Place | None, model: Place, images: Data, encoding: str | None) -> None:
    of_model = _of_run(store.get(os.fspath(model))) if owners.of(os.fspath(model)) else _files_at(model)
    _check(output, chain(of_model, _unlabelled(images, encoding)))


def check_saving(output: Place | None, run: store.Run, answers: Data = None) -> None:
    _check(output, chain(_of_run(run), _files_at(answers)))


def _check(output: Place | None, inputs: Iterable[Path]) -> None:
    """Files are compared and not their names, because links and capitals give one file many names."""
    # Only a file that exists can be lost, so the inputs are seldom listed at all.
    if output is None or not os.path.isfile(output):  # noqa: PTH113 - Path's raises without permission
        return
    target = Path(output).resolve()
    if any(target.is_relative_to(part) for pattern in STORED for part in home().glob(pattern)):
        raise LabError(f"{output} is one of SDA Lab’s own files. Choose another name for the output.")
    for path in inputs:
        with suppress(OSError):
            if path.samefile(target):
                raise LabError(
                    f"{output} is one of the inputs, and writing the output would replace it. "
                    "Choose another name for the output."
                )


def _path(given: Any) -> Path | None:
    return existing_path(os.fspath(given)) if is_path(given) else None


def _files_at(given: Any) -> Iterator[Path]:
    if path := _path(given):
        yield from path.rglob("*") if path.is_dir() else [path]


def _of_run(run: store.Run) -> Iterator[Path]:
    return chain(_labelled(run.spec.data, Reading()), _files_at(run.spec.model))


def _labelled(data: Data, reading: Reading) -> Iterator[Path]:
    if not is_path(data):
        return
    if not (path := _path(data)):
        try:
            entry = find_entry(os.fspath(data))
        except LabError:
            return
        path, reading = entry.location, entry.reading
    yield from _read_at(path, lambda tree: discover.list_images(tree, reading, stem_of(path)))


def _unlabelled(images: Data, encoding: str | None) -> Iterator[Path]:
    if path := _path(images):
        yield from _read_at(path, lambda tree: list_pictures(tree, Reading.checked(encoding=encoding)))


def _read_at(path: Path, list_images: Callable[[Tree], Listing]) -> Iterator[Path]:
    """The file itself, and the tables and pictures that are read because of it."""
    yield path
    if path.is_file() and path.name.lower().endswith(ARCHIVE_SUFFIXES):
        return
    with open_tree(path, confined=False) as tree:
        try:
            listing = list_images(tree)
            names = [*listing.tables, *listing.files, *tree.pictures]
        except LabError:
            names = tree.names  # Any of these may be read, once whatever is wrong has been put right.
    yield from ((path if path.is_dir() else path.parent) / name for name in names)
