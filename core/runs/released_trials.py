"""The keys under which the first release stored trials, so that a run which it began can still be resumed.

That release had one type for all kinds of trial. Its keys can go once ENGINE is above 2.
"""

from typing import Any

from ..augment.recipe import Recipe
from ..selection.guarded.rule import Search
from ..training.plan import Plan, Plans
from ..trials.final import Final
from ..trials.probe import Probe
from ..trials.trial import Trial
from ..trials.tuning import Tuning
from ..value import Value


class _Released(Value):
    """The order of these fields is part of the key."""

    engine: int
    fingerprint: str
    predicts: str
    domains: tuple[str, ...]
    held_out: str | None = None
    recipe: Recipe = Recipe()
    plan: Plan
    seed: int
    repeat: int = 0
    device: str
    guard: dict[str, Any] | None = None
    is_tuning: bool = False


def key(trial: Trial, plans: Plans) -> str | None:
    """A kind of trial that the release did not have has no key, and nor has one that leaves out copies."""
    fields = dict(trial)
    if fields.pop("copies", ()):
        return None
    match trial:
        case Search():
            guard = {name: fields.pop(name) for name in Search.model_fields if name not in Trial.model_fields}
            return _Released(**fields, predicts="domain", plan=plans.selection, guard=guard).digest()
        case Probe():
            return _Released(**fields, predicts="domain").digest()
        case Tuning() | Final():
            return _Released(**fields, predicts="label", is_tuning=isinstance(trial, Tuning)).digest()
    return None
