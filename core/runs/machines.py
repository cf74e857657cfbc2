"""What a run needs from whatever carries out its trials."""

from collections.abc import Generator
from typing import Protocol

from ..data.images import Dataset
from ..trials.trial import Hooks, Result, Stack, Trial

NEWS_EVERY_SECONDS = 0.3

Finished = dict[Trial, Result]


class Stopped(Exception):
    """The run was cancelled or deleted, so nobody waits for its results any more."""


class Machines(Protocol):
    device: str
    title: str
    # The notes say why a GPU is not used.
    notes: tuple[str, ...]

    def perform(self, stacks: list[Stack], dataset: Dataset, hooks: Hooks) -> Generator[Finished]:
        """Yields what has just finished, and often nothing. Closing it stops the rest."""

    def close(self) -> None: ...
