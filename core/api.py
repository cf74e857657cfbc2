"""The public Python functions. Each gives what the command of the same name prints with `--json`."""

from collections.abc import Iterable
from typing import Any

from .augment.recipe import parse_candidates
from .errors import LabError
from .experiments.spec import RunSpec
from .runs.launch import run_here
from .runs.summary import summarise


def make_spec(
    data: str,
    *,
    hold_out: str | int | None = None,
    methods: str | Iterable[str] | None = None,
    candidates: str | Iterable[str] = "paper",
    **settings: Any,
) -> RunSpec:
    """A spec from arguments as people write them."""
    names = methods.split(",") if isinstance(methods, str) else methods or ()
    chosen = tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))
    if methods is not None and not chosen:
        raise LabError("Name at least one method to train, such as erm or sda.")
    return RunSpec.checked(
        data=data,
        hold_out=None if hold_out is None else str(hold_out),
        methods=chosen,
        candidates=parse_candidates(candidates),
        **settings,
    )


def select(data: str, **options: Any) -> dict[str, Any]:
    """Find the augmentation that best hides the domain. `options` are the flags of `sda-lab select`."""
    return summarise(run_here(make_spec(data, **options)))


def compare(data: str, *, methods: str | Iterable[str] = "erm,sda", **options: Any) -> dict[str, Any]:
    """Train each method and score it on a held-out domain. `options` are the flags of `sda-lab compare`."""
    return summarise(run_here(make_spec(data, methods=methods, **options)))
