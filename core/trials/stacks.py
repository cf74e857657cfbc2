"""Which trials are carried out together."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from ..data.images import Dataset
from .trial import Hooks, Result, Stack, Trial

Kind = TypeVar("Kind", bound=Trial)


def of(trials: Iterable[Trial]) -> list[Stack]:
    """Stacks come in the order of their first trials, and never depend on the number of cores or workers."""
    alike: dict[Hashable, list[Trial]] = {}
    for trial in trials:
        alike.setdefault(trial.stack_key, []).append(trial)
    return [stack for some in alike.values() for stack in evenly(some, some[0].most_in_stack)]


def evenly(trials: Sequence[Kind], most: int) -> list[tuple[Kind, ...]]:
    count = -(-len(trials) // most)
    ends = [len(trials) * number // count for number in range(count + 1)]
    return [tuple(trials[start:end]) for start, end in pairwise(ends)]


def perform_stack(stack: Stack, dataset: Dataset, hooks: Hooks) -> list[Result]:
    return type(stack[0]).perform_stack(stack, dataset, hooks)
