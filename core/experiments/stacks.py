"""Which trials are carried out together. Nothing here imports torch."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from .trial import Trial

# Domain classifiers that differ in their recipe alone, and so share their first weights and their batches.
Stack = tuple[Trial, ...]

# A CPU gains only on the smallest network, and then little beyond a few copies.
MOST_ON_A_CPU = {"mlp": 6}
MOST_ON_A_GPU = 32


def is_stackable(trial: Trial) -> bool:
    return trial.predicts == "domain" and not trial.guard and not trial.plan.backbone


def of(trials: Iterable[Trial]) -> list[Stack]:
    """In the order of their first trials. They do not depend on the number of cores or of workers."""
    alike: dict[Hashable, list[Trial]] = {}
    for trial in trials:
        key = trial.model_copy(update={"recipe": None}) if is_stackable(trial) else trial
        alike.setdefault(key, []).append(trial)
    return [stack for some in alike.values() for stack in evenly(some, _most(some[0]))]


def evenly(trials: Sequence[Trial], most: int) -> list[Stack]:
    count = -(-len(trials) // most)
    ends = [len(trials) * number // count for number in range(count + 1)]
    return [tuple(trials[start:end]) for start, end in pairwise(ends)]


def _most(trial: Trial) -> int:
    return MOST_ON_A_CPU.get(trial.plan.network, 1) if trial.device == "cpu" else MOST_ON_A_GPU
