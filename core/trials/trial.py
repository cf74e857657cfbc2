"""The Trial contract. A trial's result depends on its fields alone, so it can be reused and resumed."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import ConfigDict

from ..data.images import Dataset
from ..models import stored
from ..training.plan import ENGINE
from ..training.pretrained import Pretrained
from ..value import Value
from .cost import Work


class Result(Value):
    # The first release stored the fields of every kind of result in each one, so spare fields are ignored.
    model_config = ConfigDict(extra="ignore")

    @property
    def is_lasting(self) -> bool:
        """A result that only reflects a passing mishap serves its own run, and is not stored."""
        return True


@dataclass(frozen=True)
class Underway:
    """How far a trial has come, and as much of its result as is worth showing already."""

    share_done: float = 0.0
    so_far: Result | None = None


class DomainSizes(NamedTuple):
    """How many images each domain has to train on, and to be tested on."""

    training: Mapping[str, int]
    test: Mapping[str, int]

    def sampled(self, domains: Sequence[str], most: int | None) -> list[int]:
        return [min(self.training[name], most or self.training[name]) for name in domains]


class Trial(Value):
    """Each kind of work is a subclass, with its own fields and its own `result_type`."""

    result_type: ClassVar[type[Result]]

    engine: int = ENGINE
    fingerprint: str
    # A trial learns from the images of these domains, and of no other.
    domains: tuple[str, ...]
    seed: int
    device: str

    def perform(self, dataset: Dataset, hooks: "Hooks") -> Result:
        raise NotImplementedError

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        """Foresees the work in pieces. A piece that several trials share has the same key in each."""
        raise NotImplementedError

    @classmethod
    def perform_stack(cls, stack: Sequence[Self], dataset: Dataset, hooks: "Hooks") -> list[Result]:
        return [trial.perform(dataset, hooks) for trial in stack]

    def left_a_model(self, result: Any) -> bool:
        """Whether a trained model belongs with this result, under the trial's key."""
        return False

    @property
    def stack_key(self) -> Hashable:
        """Trials with equal keys are handed to `perform_stack` together, `most_in_stack` at a time."""
        return self

    @property
    def most_in_stack(self) -> int:
        return 1

    @property
    def cache_key(self) -> Hashable:
        """Trials with equal keys read the same cache, so a cluster sends them to the same worker."""
        return None

    @property
    def backbones(self) -> tuple[Pretrained, ...]:
        return ()

    @property
    def takes_one_core(self) -> bool:
        return True

    def digest(self) -> str:
        """Names the stored result. The class's name is part of it, so renaming a kind forgets its results."""
        return hashlib.sha256(f"{type(self).__name__}{self.model_dump_json()}".encode()).hexdigest()[:32]


Stack = tuple[Trial, ...]
# Each trial's result is of that trial's `result_type`.
Results = Mapping[Trial, Any]
# A stage is some trials that can run in any order, each with the words that tell a user what it is doing.
Stage = dict[Trial, str]


@dataclass(frozen=True)
class Hooks:
    """How a trial that is under way reaches whoever asked for it."""

    # A trial calls `watch` often, which may raise to stop it.
    watch: Callable[[Stack, Underway], None] = lambda *_: None
    # A trial tells `timed` how many seconds some work took.
    timed: Callable[[Work, float], None] = lambda *_: None
    # A trial gives `keep` the key and the file of a trained model.
    keep: Callable[[str, bytes], None] = stored.write
