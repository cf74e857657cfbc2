"""The public Python functions. Each gives what the command of the same name prints with `--json`."""

from collections.abc import Callable, Iterable
from os import PathLike, fspath
from typing import Any

from .data import inspection
from .data.catalogue import COLORED, coloured, locate, open_dataset, quietly
from .data.imports.source import Progress, Reading
from .data.mnist import Colouring
from .errors import LabError
from .experiments.arguments import make_spec
from .results.report import Report
from .runs.launch import run_here
from .runs.store import Run
from .runs.summary import summarise

DATA_OPTIONS = (*Reading.model_fields, *Colouring.model_fields)


def run(
    data: str | PathLike[str],
    options: dict[str, Any],
    progress: Progress = quietly,
    on_report: Callable[[Report], None] = lambda _: None,
) -> Run:
    settings = {name: value for name, value in options.items() if name not in DATA_OPTIONS}
    # The spec comes first, so that a bad setting is refused before a long import.
    spec = make_spec(fspath(data), **settings)
    about_data = {name: value for name, value in options.items() if name in DATA_OPTIONS}
    return run_here(spec.but(data=find_data(spec.data, about_data, progress)), on_report)


def find_data(data: str, options: dict[str, Any], progress: Progress = quietly) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    if colouring := {name: given.pop(name) for name in Colouring.model_fields if name in given}:
        if data != COLORED:
            raise LabError(f"Label noise and flip rates are settings of {COLORED} alone.")
        data = coloured(Colouring.checked(**colouring))
    return locate(data, Reading.checked(**given), progress)


def inspect(data: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """Count and check the images. `options` are the flags of `sda-lab inspect`."""
    name = find_data(fspath(data), options)
    return {"id": name} | inspection.inspect(open_dataset(name)).as_json()


def select(data: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """Find the augmentation that best hides the domain. `options` are the flags of `sda-lab select`."""
    return summarise(run(data, options))


def compare(
    data: str | PathLike[str], *, methods: str | Iterable[str] = "erm,sda", **options: Any
) -> dict[str, Any]:
    """Train each method and score it on a held-out domain. `options` are the flags of `sda-lab compare`."""
    return summarise(run(data, options | {"methods": methods}))
