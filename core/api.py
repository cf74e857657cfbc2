"""The public Python functions. Each gives what the command of the same name prints with `--json`."""

from collections.abc import Callable, Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from .augment.recipe import Recipe, parse_candidates
from .data import inspection
from .data.catalogue import COLORED, coloured, locate, open_dataset, quietly
from .data.imports.source import Progress, Reading
from .data.mnist import Colouring
from .errors import LabError
from .experiments.report import Report
from .experiments.spec import RunSpec
from .runs.launch import run_here
from .runs.store import Run
from .runs.summary import summarise
from .training.pretrained import lasting_name

DATA_OPTIONS = (*Reading.model_fields, *Colouring.model_fields)


def make_spec(
    data: str,
    *,
    hold_out: str | int | None = None,
    methods: str | Iterable[str] | None = None,
    candidates: str | Iterable[str] = "paper",
    recipe: str | PathLike[str] | None = None,
    model: str | PathLike[str] = "auto",
    **settings: Any,
) -> RunSpec:
    """A spec from arguments as people write them."""
    names = methods.split(",") if isinstance(methods, str) else methods or ()
    names = [*names, "recipe"] if recipe is not None and methods is not None else names
    chosen = tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))
    if methods is not None and not chosen:
        raise LabError("Name at least one method to train, such as erm or sda.")
    return RunSpec.checked(
        data=data,
        hold_out=None if hold_out is None else str(hold_out),
        methods=chosen,
        candidates=parse_candidates(candidates),
        recipe=None if recipe is None else read_recipe(recipe),
        model=lasting_name(fspath(model)),
        **settings,
    )


def read_recipe(text_or_path: str | PathLike[str]) -> Recipe:
    if not (text := fspath(text_or_path)).lower().endswith(".json"):
        return Recipe.parse(text)
    try:
        return Recipe.from_file(Path(text).read_bytes())
    except OSError as error:
        raise LabError(f"Cannot read {text}: {error.strerror}.") from None


def run(
    data: str | PathLike[str],
    options: dict[str, Any],
    progress: Progress = quietly,
    on_report: Callable[[Report], None] = lambda _: None,
) -> Run:
    settings = {name: value for name, value in options.items() if name not in DATA_OPTIONS}
    spec = make_spec(fspath(data), **settings)  # a bad setting is refused before a long import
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
