"""Runs and their states.

Whoever carries a run out holds its lock file. The system frees a dead process's locks, so a run that
says "running" with a free lock was interrupted: no heartbeat or process number is needed.
"""

import secrets
import sqlite3
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Literal

from filelock import FileLock, Timeout

from .. import hosting
from ..data import sharing
from ..data.catalogue import BENCHMARKS, family, or_private
from ..data.imports import library
from ..errors import LabError
from ..experiments.spec import RunSpec
from ..paths import home
from ..results.report import REPORT_VERSION, Report
from ..training.plan import ENGINE
from ..trials.trial import Result
from . import finished_trials
from .database import IS_ACTIVE, change, column, field, rows, transaction
from .queue import NEXT_ROUND

Status = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("cancelled", "interrupted", "failed")
_IS_IMPORTED = field("report.is_imported")
_IS_WHOLE = "(report IS NULL OR json_valid(report))"
_MADE_HERE_OF_SPEC = f"spec = ? AND {_IS_WHOLE} AND {_IS_IMPORTED} IS NOT 1"
_ROWS = f"SELECT *, {_IS_WHOLE} AS has_whole_report FROM runs"
DAMAGED = "Its record in the store of runs is damaged, so it can only be deleted."


@dataclass(frozen=True)
class Run:
    id: str
    title: str
    spec: RunSpec
    status: Status
    created: datetime
    seconds: float
    error: str
    report_json: str | None

    @cached_property
    def report(self) -> Report | None:
        return None if self.report_json is None else _parsed(self.report_json)

    @property
    def is_imported(self) -> bool:
        return bool(self.report and self.report.is_imported)

    @property
    def is_on_open_data(self) -> bool:
        """Whether every picture that it shows is one that any visitor may see."""
        if self.spec.new_site:
            return False
        entry = library.stored(self.spec.data)
        return entry.is_open_to_all if entry else family(self.spec.data) in BENCHMARKS


@dataclass(frozen=True)
class Damaged:
    """All that can be read of a run whose record is damaged."""

    id: str
    title: str
    created: datetime


@lru_cache(maxsize=32)
def _parsed(report_json: str) -> Report:
    """Parsed reports are kept, because a whole class may be watching one run."""
    return Report.from_json(report_json)


def new_id() -> str:
    return secrets.token_hex(5)


def lock(run_id: str, timeout: float) -> FileLock:
    return FileLock(home("locks") / f"run-{run_id}.lock", timeout=timeout)


def add(run_id: str, title: str, spec: RunSpec, status: Status, estimate: float = 0) -> None:
    with transaction() as database:
        database.execute(
            "INSERT INTO runs (id, title, spec, status, created, queued, round, estimate, engine)"
            f" VALUES (?2, ?3, ?4, ?5, ?6, ?6, {NEXT_ROUND}, ?7, ?8)",
            (hosting.visitor(), run_id, title, spec.model_dump_json(), status, time.time(), estimate, ENGINE),
        )
        own(database, run_id)


def own(database: sqlite3.Connection, run_id: str) -> None:
    database.execute(
        "INSERT OR IGNORE INTO run_owners SELECT id, ? FROM runs WHERE id = ?", (hosting.visitor(), run_id)
    )


def add_finished(run: Run, results: Mapping[str, Result]) -> None:
    """Adds a run that was made elsewhere, with its trials by key. If it is already here, nothing changes."""
    spec, created = run.spec.model_dump_json(), run.created.timestamp()
    with transaction() as database:
        if database.execute(
            "INSERT OR IGNORE INTO runs (id, title, spec, status, created, queued, seconds, report)"
            " VALUES (?1, ?2, ?3, 'finished', ?4, ?4, ?5, ?6)",
            (run.id, run.title, spec, created, run.seconds, run.report_json),
        ).rowcount:
            for key, result in results.items():
                finished_trials.insert(database, key, result)
                database.execute("INSERT INTO run_trials VALUES (?, ?)", (run.id, key))
        own(database, run.id)


def get(run_id: str) -> Run:
    if not (found := _select("id = ?", run_id)):
        raise missing(run_id)
    if isinstance(run := found[0], Damaged):
        raise LabError(f"Run {run_id} cannot be opened. {DAMAGED}")
    is_own_or_hosts = (me := hosting.visitor()) == hosting.HOST or {me, hosting.HOST} & owners_of(run_id)
    if not (is_own_or_hosts or run.is_on_open_data or sharing.is_shared(run_id)):
        raise missing(run_id)
    return run


def owners_of(run_id: str) -> set[str]:
    """The set is empty if there is no such run."""
    return {*column("SELECT owner FROM run_owners WHERE run = ?", run_id)}


def missing(run_id: str) -> LabError:
    return LabError(
        f"There is no run “{run_id}”. It may have been deleted, or made on another computer{or_private()}."
    )


def find(spec: RunSpec) -> str | None:
    """Finds anyone's newest run of this spec that is on its way, or has a current report made here."""
    _notice_interruptions()
    query = (
        f"SELECT id FROM runs WHERE {_MADE_HERE_OF_SPEC} AND engine = ?"
        f" AND ({IS_ACTIVE} OR status = 'finished' AND {field('report.version')} = ?) ORDER BY created DESC"
    )
    return next(iter(column(query, spec.model_dump_json(), ENGINE, REPORT_VERSION)), None)


def current(spec: RunSpec, fingerprint: Callable[[], str]) -> Run | None:
    """Anyone's run of this spec that is on its way, or has finished on the images as they are now."""
    try:
        run = get(find(spec) or "")
    except LabError:  # There is none, or it is another visitor's, on pictures that are no longer shared.
        return None
    is_stale = run.status == "finished" and run.report and run.report.fingerprint != fingerprint()
    return None if is_stale else run


def my_run_of(spec: RunSpec) -> Run | None:
    """The visitor's newest run of this spec that was made here. A finished one comes before any other."""
    runs = newest_first(_MADE_HERE_OF_SPEC, spec.model_dump_json())
    return min(runs, key=lambda run: run.status != "finished", default=None)


def active() -> list[Run]:
    return newest_first(IS_ACTIVE)


def count_imported() -> int:
    return len(newest_first(_IS_IMPORTED))


def newest_first(condition: str = "1", *values: str) -> list[Run]:
    """A visitor gets their own runs, and the host gets all. The `condition` is SQL."""
    return [one for one in with_damaged(condition, *values) if isinstance(one, Run)]


def with_damaged(condition: str = "1", *values: str) -> list[Run | Damaged]:
    """Lists the same runs as `newest_first`, and the damaged ones among them."""
    if (me := hosting.visitor()) == hosting.HOST:
        return _select(condition, *values)
    return _select(f"{condition} AND id IN (SELECT run FROM run_owners WHERE owner = ?)", *values, me)


def _select(condition: str, *values: str) -> list[Run | Damaged]:
    _notice_interruptions()
    return [*map(_run, rows(f"{_ROWS} WHERE {condition} ORDER BY created DESC", *values))]


def with_status(status: Status) -> list[str]:
    return column("SELECT id FROM runs WHERE status = ?", status)


def requeue(run_id: str) -> None:
    statement = (
        f"UPDATE runs SET status = 'queued', error = '', round = {NEXT_ROUND}, queued = ?"
        " WHERE id = ? AND status IN (?, ?, ?)"
    )
    change(statement, hosting.visitor(), time.time(), run_id, *RESUMABLE)


def move(run_id: str, origins: Collection[Status], status: Status, error: str = "") -> bool:
    """Changes the status if it is one of `origins`, and says whether it was."""
    marks = ", ".join("?" * len(origins))
    statement = f"UPDATE runs SET status = ?, error = ? WHERE id = ? AND status IN ({marks})"
    return change(statement, status, error, run_id, *origins)


def publish(run_id: str, report: Report, seconds: float) -> bool:
    """Returns False if the run has been cancelled or deleted meanwhile."""
    statement = "UPDATE runs SET report = ?, seconds = ? WHERE id = ? AND status = 'running'"
    return change(statement, report.model_dump_json(), seconds, run_id)


def _notice_interruptions() -> None:
    for run_id in with_status("running"):
        with suppress(Timeout), lock(run_id, timeout=0):
            move(run_id, ["running"], "interrupted")


def _run(row: sqlite3.Row) -> Run | Damaged:
    run_id, title, created = row["id"], row["title"], datetime.fromtimestamp(row["created"], UTC).astimezone()
    with suppress(LabError):
        if row["has_whole_report"]:
            spec = RunSpec.from_json(row["spec"])
            return Run(
                run_id, title, spec, row["status"], created, row["seconds"], row["error"], row["report"]
            )
    return Damaged(run_id, title, created)
