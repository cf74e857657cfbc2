"""What the public functions return: the dictionary that `--json` prints, which a notebook can also draw."""

from typing import TYPE_CHECKING, Any

from ..runs.store import Run
from ..runs.summary import summarise
from . import recipes

if TYPE_CHECKING:
    from ..augment.transform import Transform


class Result(dict[str, Any]):
    def __init__(self, fields: Any = (), job: str = ""):
        """`job` names the way to draw it, among those of `reports.notebook`."""
        super().__init__(fields)
        self._job = job

    def _repr_html_(self) -> str | None:
        from ..reports import notebook  # Plotly is slow to load, and a script never needs it.

        return notebook.of_fields(self._job, self) if self._job else None


class RunResult(Result):
    def __init__(self, fields: Any = (), run: Run | None = None):
        """The result keeps its run, so that it can be drawn elsewhere, or once the run is deleted."""
        super().__init__(fields)
        self._run = run

    @classmethod
    def of(cls, run: Run) -> "RunResult":
        return cls(summarise(run), run)

    @property
    def run(self) -> Run:
        assert self._run
        return self._run

    @property
    def transform(self) -> "Transform":
        """The recipe as a callable, for a Dataset or a torchvision Compose."""
        return recipes.of_run(self.run)

    def _repr_html_(self) -> str | None:
        from ..reports import notebook

        return notebook.of_run(self._run, self) if self._run else None
