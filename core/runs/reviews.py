"""Each run's review is kept in a file of its own, which is all that pages, reports and downloads read."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from filelock import FileLock

from ..errors import LabError
from ..models import stored
from ..paths import home, replacing
from ..review import wording
from ..review.answers import Answers
from ..review.review import Review
from .store import Run


def of(run: Run) -> Review:
    return _review(run, _content(run.id))


def verdict(run: Run) -> str:
    return _verdict(run, _content(run.id))


def change(run: Run, changed: Callable[[Review], Review]) -> Review:
    """The caller has made sure that the run is the visitor's."""
    with _lock():
        if (after := changed(before := of(run))) is not before:
            _write(run.id, after.answers)
    return after


def begin(run_id: str, answers: Answers | None) -> None:
    """A new run gets its answers before it is stored, so that no kill can leave it without them."""
    with _lock():
        if answers and answers != Answers() and not _content(run_id):
            _write(run_id, answers)


def forget(run_id: str) -> None:
    _path(run_id).unlink(missing_ok=True)


def basis_key(run: Run) -> str:
    """The site's features lie in its model's file or, if the model is another run's, in a file like one."""
    return (run.report and run.report.new_site and run.report.new_site.model) or run.id


def _review(run: Run, content: bytes) -> Review:
    if not (run.report and (site := run.report.new_site)):
        raise LabError(f"Run {run.id} has labelled no new site, so it has nothing to review.")
    try:
        answers = Answers.from_json(content) if content else Answers()
    except LabError as error:
        raise _unreadable(run.id, error) from None
    # An earlier release could retrain the model on its checks, which therefore prove nothing.
    if site.untaught and answers.turns == (0,):
        answers = answers.but(turns=())
    review = Review(site, run.report.class_names, answers, partial(stored.basis, basis_key(run)))
    # Answers that were given before the run began have not been learnt yet.
    is_unlearnt = (
        site.predictions and answers.steps and not (answers.turns or answers.relearnt or site.untaught)
    )
    return review.relearnt().steered() if is_unlearnt else review


@lru_cache(maxsize=32)
def _verdict(run: Run, content: bytes) -> str:
    """Verdicts are kept, because the list of runs asks for each again every two seconds."""
    return wording.verdict(_review(run, content))


def _content(run_id: str) -> bytes:
    try:
        return _path(run_id).read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _unreadable(run_id, error) from None


def _unreadable(run_id: str, error: Exception) -> LabError:
    return LabError(f"This run’s answers, in checks/{run_id}.json, cannot be read. {error}")


def _write(run_id: str, answers: Answers) -> None:
    with replacing(_path(run_id)) as temporary:
        temporary.write_text(answers.model_dump_json(), encoding="utf-8")


def _lock() -> FileLock:
    return FileLock(home("locks") / "checks.lock")


def _path(run_id: str) -> Path:
    return home("checks") / f"{run_id}.json"
