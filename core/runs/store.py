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
from . import queue
from .database import transaction

Status = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("cancelled", "interrupted", "failed")
# SQLite refuses a whole query if one row's JSON is damaged.
_WHOLE_REPORT = "iif(json_valid(report), report, NULL)"
_IS_IMPORTED = f"json_extract({_WHOLE_REPORT}, '$.is_imported')"
_IS_WHOLE = "(report IS NULL OR json_valid(report))"
_MADE_HERE_OF_SPEC = f"spec = :spec AND {_IS_WHOLE} AND {_IS_IMPORTED} IS NOT 1"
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
        turn = queue.next_round(database, hosting.visitor())
        database.execute(
            "INSERT INTO runs (id, title, spec, status, created, queued, round, estimate, engine)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, ?8)",
            (run_id, title, spec.model_dump_json(), status, time.time(), turn, estimate, ENGINE),
        )
        own(database, run_id)


def own(database: sqlite3.Connection, run_id: str) -> None:
    database.execute(
        "INSERT OR IGNORE INTO run_owners SELECT id, ? FROM runs WHERE id = ?", (hosting.visitor(), run_id)
    )


def add_finished(run: Run, results: Mapping[str, Result]) -> None:
    """Adds a run that was made elsewhere, with its trials by key. If it is already here, nothing changes."""
    row = (
        run.id,
        run.title,
        run.spec.model_dump_json(),
        run.created.timestamp(),
        run.seconds,
        run.report_json,
    )
    with transaction() as database:
        if database.execute(
            "INSERT OR IGNORE INTO runs (id, title, spec, status, created, queued, seconds, report)"
            " VALUES (?1, ?2, ?3, 'finished', ?4, ?4, ?5, ?6)",
            row,
        ).rowcount:
            for key, result in results.items():
                database.execute(
                    "INSERT OR REPLACE INTO trials VALUES (?, ?)", (key, result.model_dump_json())
                )
                database.execute("INSERT INTO run_trials VALUES (?, ?)", (run.id, key))
        own(database, run.id)


def get(run_id: str) -> Run:
    _notice_interruptions()
    with transaction() as database:
        row = database.execute(f"{_ROWS} WHERE id = ?", (run_id,)).fetchone()
        owners = owners_of(database, run_id)
    if row is None:
        raise missing(run_id)
    if isinstance(run := _run(row), Damaged):
        raise LabError(f"Run {run_id} cannot be opened. {DAMAGED}")
    is_own_or_hosts = hosting.HOST in owners or hosting.visitor() in (hosting.HOST, *owners)
    if not (is_own_or_hosts or run.is_on_open_data or sharing.is_shared(run_id)):
        raise missing(run_id)
    return run


def owners_of(database: sqlite3.Connection, run_id: str) -> set[str]:
    return {row[0] for row in database.execute("SELECT owner FROM run_owners WHERE run = ?", (run_id,))}


def missing(run_id: str) -> LabError:
    return LabError(
        f"There is no run “{run_id}”. It may have been deleted, or made on another computer{or_private()}."
    )


def find(spec: RunSpec) -> str | None:
    """Finds anyone's newest run of this spec that is on its way, or has a current report made here."""
    _notice_interruptions()
    with transaction() as database:
        row = database.execute(
            f"SELECT id FROM runs WHERE {_MADE_HERE_OF_SPEC} AND status IN ('queued', 'running', 'finished')"
            f" AND engine = :engine AND (status != 'finished' OR json_extract({_WHOLE_REPORT}, "
            "'$.version') = :version)"
            " ORDER BY created DESC",
            {"spec": spec.model_dump_json(), "engine": ENGINE, "version": REPORT_VERSION},
        ).fetchone()
    return row[0] if row else None


def current(spec: RunSpec, fingerprint: Callable[[], str]) -> Run | None:
    """Anyone's run of this spec that is on its way, or has finished on the images as they are now."""
    try:
        run = get(find(spec) or "")
    except LabError:  # There is none, or it is another visitor's, on pictures that are no longer shared.
        return None
    is_stale = run.status == "finished" and run.report and run.report.fingerprint != fingerprint()
    return None if is_stale else run


def my_run_of(spec: RunSpec) -> Run | None:
    """Finds the visitor's newest run of this spec that was made here.

    A finished one comes before any other.
    """
    order = "status != 'finished', created DESC LIMIT 1"
    return next(iter(_my_runs(_MADE_HERE_OF_SPEC, order, spec=spec.model_dump_json())), None)


def newest_first() -> list[Run]:
    """A visitor gets their own runs, and the host gets all."""
    return _my_runs("1", "created DESC")


def with_damaged() -> list[Run | Damaged]:
    """Lists the same runs as `newest_first`, and the damaged ones among them."""
    return _my_records("1", "created DESC")


def count_imported() -> int:
    return len(_my_runs(_IS_IMPORTED, "created"))


def count_active() -> int:
    return len(_my_runs("status IN ('queued', 'running')", "created"))


def _my_runs(condition: str, order: str, **values: str) -> list[Run]:
    return [one for one in _my_records(condition, order, **values) if isinstance(one, Run)]


def _my_records(condition: str, order: str, **values: str) -> list[Run | Damaged]:
    _notice_interruptions()
    with transaction() as database:
        rows = database.execute(
            f"{_ROWS} WHERE {condition}"
            f" AND (:me = :host OR id IN (SELECT run FROM run_owners WHERE owner = :me)) ORDER BY {order}",
            {"me": hosting.visitor(), "host": hosting.HOST, **values},
        )
        return [_run(row) for row in rows]


def with_status(status: Status) -> list[str]:
    with transaction() as database:
        return [row[0] for row in database.execute("SELECT id FROM runs WHERE status = ?", (status,))]


def requeue(run_id: str) -> None:
    with transaction() as database:
        database.execute(
            "UPDATE runs SET status = 'queued', error = '', queued = ?, round = ?"
            " WHERE id = ? AND status IN (?, ?, ?)",
            (time.time(), queue.next_round(database, hosting.visitor()), run_id, *RESUMABLE),
        )


def move(run_id: str, origins: Collection[Status], status: Status, error: str = "") -> bool:
    """Changes the status if it is one of `origins`, and says whether it was."""
    marks = ", ".join("?" * len(origins))
    with transaction() as database:
        return bool(
            database.execute(
                f"UPDATE runs SET status = ?, error = ? WHERE id = ? AND status IN ({marks})",
                (status, error, run_id, *origins),
            ).rowcount
        )


def publish(run_id: str, report: Report, seconds: float) -> bool:
    """Returns False if the run has been cancelled or deleted meanwhile."""
    with transaction() as database:
        return bool(
            database.execute(
                "UPDATE runs SET report = ?, seconds = ? WHERE id = ? AND status = 'running'",
                (report.model_dump_json(), seconds, run_id),
            ).rowcount
        )


def _notice_interruptions() -> None:
    for run_id in with_status("running"):
        with suppress(Timeout), lock(run_id, timeout=0):
            move(run_id, ["running"], "interrupted")


def _run(row: sqlite3.Row) -> Run | Damaged:
    damaged = Damaged(row["id"], row["title"], datetime.fromtimestamp(row["created"], UTC).astimezone())
    try:
        spec = RunSpec.from_json(row["spec"])
    except LabError:
        return damaged
    if not row["has_whole_report"]:
        return damaged
    return Run(
        id=row["id"],
        title=row["title"],
        spec=spec,
        status=row["status"],
        created=damaged.created,
        seconds=row["seconds"],
        error=row["error"],
        report_json=row["report"],
    )
