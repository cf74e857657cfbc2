"""The public Python functions. Each gives what the command of the same name prints with `--json`."""

from collections.abc import Iterable, Mapping
from os import fspath
from typing import TYPE_CHECKING, Any

from ..data import inspection
from ..data.catalogue import open_dataset
from ..data.memory.pictures import is_path
from ..errors import LabError
from ..experiments.arguments import read_recipe
from ..models.label_tables import table_writer
from ..runs import owners, store
from . import outputs, recipes
from .jobs import Data, Place, find_data, run, run_audit, run_labelling, run_model, run_review
from .results import Result, RunResult

if TYPE_CHECKING:
    from ..augment.transform import Transform


def inspect(data: Data, **options: Any) -> Result:
    """Count and check the images. `options` are the flags of `sda-lab inspect`."""
    name = find_data(data, options)
    return Result({"id": name} | inspection.inspect(open_dataset(name)).as_json(), "inspect")


def select(data: Data, **options: Any) -> RunResult:
    """Find the augmentation that best hides the domain. `options` are the flags of `sda-lab select`.

    `data` is a path, (images, labels, domains), a data frame or a Dataset. `candidates` may hold your own
    transforms. The result's `.transform` applies what was selected.
    """
    return RunResult.of(run(data, options))


def compare(data: Data, *, methods: str | Iterable[str] = "erm,sda", **options: Any) -> RunResult:
    """Train each method and score it on a held-out domain. `options` are the flags of `sda-lab compare`."""
    return RunResult.of(run(data, options | {"methods": methods}))


def label(
    data: Data,
    new: Data,
    *,
    checked: Data = None,
    adapt: bool = True,
    retrain: bool = False,
    output: Place | None = None,
    **options: Any,
) -> RunResult:
    """Label a new site's pictures. `options` are the other flags of `sda-lab label`."""
    write = table_writer(output)
    outputs.check_labelling(output, data, new, options | {"checked": checked})
    result = RunResult.of(
        run_labelling(data, options | {"new": new, "checked": checked, "adapt": adapt, "retrain": retrain})
    )
    write(result)
    return result


def review(
    run: str | Mapping[str, Any],
    *,
    target: float | None = None,
    answers: Data = None,
    output: Place | None = None,
) -> RunResult:
    """Add answers to the review of a run of `label`, and get the table, its bound and the next pictures."""
    write = table_writer(output)
    outputs.check_saving(output, store.get(_named(run)), answers)
    write(result := RunResult.of(run_review(_named(run), target, answers)))
    return result


def predict(
    model: Place | Mapping[str, Any],
    images: Data,
    *,
    adapt: bool = False,
    method: str | None = None,
    hold_out: str | None = None,
    encoding: str | None = None,
    output: Place | None = None,
) -> Result:
    """Use a model on pictures. It is given by a run's result, a run's id, or the path of a download."""
    write = table_writer(output)
    outputs.check_predicting(output, _named(model), images, encoding)
    found = run_model(_named(model), images, adapt, method, hold_out, encoding=encoding).as_json()
    write(found)
    return Result(found, "predict")


def audit(data: Data, *, predictions: Data = None, **options: Any) -> Result:
    """Say whether a model could cheat on these images. `options` are the flags of `sda-lab inspect`."""
    return Result(run_audit(data, predictions, options).as_json(), "audit")


def transform(
    recipe: Place | Mapping[str, Any],
    *,
    data: Data = None,
    hold_out: str | int | None = None,
    method: str | None = None,
    **options: Any,
) -> "Transform":
    """A recipe as a callable. It is given by its text, its file, a run's result or a run's id.

    A fitted step borrows from the run's training images or else from `data`, which `options` say how to read.
    """
    held_out, text = None if hold_out is None else str(hold_out), _named(recipe)
    if isinstance(recipe, Mapping) or owners.of(text):
        if data is not None or options:
            raise LabError(
                "A run has its own images. To borrow from others, give the recipe’s text with `data`."
            )
        return recipes.of_run(
            recipe.run if isinstance(recipe, RunResult) else store.get(text), held_out, method
        )
    if method is not None or (data is None and (options or held_out is not None)):
        raise LabError("`method` goes with a run. `hold_out` and ways of reading go with `data`.")
    return recipes.of_recipe(
        read_recipe(text), None if data is None else open_dataset(find_data(data, options)), held_out
    )


def _named(given: Any) -> str:
    if isinstance(given, Mapping) and "spec" in given:
        return str(given["id"])
    if not is_path(given):
        raise LabError(
            f"Give text, a path, or the result of select, compare or label, and not {type(given).__name__}."
        )
    return fspath(given)
