"""What a run needs from whatever carries out its trials."""

from collections.abc import Generator
from typing import Protocol

from ..data.images import Dataset
from ..errors import LabError
from ..experiments.hooks import Hooks
from ..experiments.spec import RunSpec
from ..experiments.stacks import Stack
from ..experiments.trial import Trial, TrialResult

NEWS_EVERY_SECONDS = 0.3

Finished = dict[Trial, TrialResult]


class Machines(Protocol):
    device: str
    title: str

    def perform(self, stacks: list[Stack], dataset: Dataset, hooks: Hooks) -> Generator[Finished]:
        """Yields what has just finished, and often nothing. Closing it stops the rest."""

    def close(self) -> None: ...


def for_spec(spec: RunSpec) -> Machines:
    if not spec.scheduler:
        from .local import ThisComputer

        return ThisComputer(spec.device)
    try:
        from .cluster.client import Cluster
    except ModuleNotFoundError as error:
        raise LabError(
            f"A scheduler needs Dask, and {error.name} is not installed. In SDA Lab’s environment, run "
            "`pip install distributed`."
        ) from None
    return Cluster(spec.scheduler, spec.device)
