"""Runs and their states.

Whoever carries a run out holds its lock file. The system frees a dead process's locks, so a run that
says "running" with a free lock was interrupted: no heartbeat or process number is needed.
"""

import secrets
import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Literal

from filelock import FileLock, Timeout

from .. import hosting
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
_MADE_HERE_OF_SPEC = "spec = :spec AND json_extract(report, '$.is_imported') IS NOT 1"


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
        row = database.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
    if row is None:
        raise LabError(f"There is no run “{run_id}”. It may have been deleted, or made on another computer.")
    return _run(row)


def find(spec: RunSpec) -> str | None:
    """Finds anyone's newest run of this spec that is on its way, or has a current report made here."""
    _notice_interruptions()
    with transaction() as database:
        row = database.execute(
            f"SELECT id FROM runs WHERE {_MADE_HERE_OF_SPEC} AND status IN ('queued', 'running', 'finished')"
            " AND engine = :engine AND (status != 'finished' OR json_extract(report, '$.version') = :version)"
            " ORDER BY created DESC",
            {"spec": spec.model_dump_json(), "engine": ENGINE, "version": REPORT_VERSION},
        ).fetchone()
    return row[0] if row else None


def my_run_of(spec: RunSpec) -> Run | None:
    """Finds the visitor's newest run of this spec that was made here.

    A finished one comes before any other.
    """
    order = "status != 'finished', created DESC LIMIT 1"
    return next(iter(_my_runs(_MADE_HERE_OF_SPEC, order, spec=spec.model_dump_json())), None)


def newest_first() -> list[Run]:
    """A visitor gets their own runs, and the host gets all."""
    return _my_runs("1", "created DESC")


def count_imported() -> int:
    return len(_my_runs("json_extract(report, '$.is_imported')", "created"))


def count_active() -> int:
    return len(_my_runs("status IN ('queued', 'running')", "created"))


def _my_runs(condition: str, order: str, **values: str) -> list[Run]:
    _notice_interruptions()
    with transaction() as database:
        rows = database.execute(
            f"SELECT * FROM runs WHERE {condition}"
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


def _run(row: sqlite3.Row) -> Run:
    return Run(
        id=row["id"],
        title=row["title"],
        spec=RunSpec.from_json(row["spec"]),
        status=row["status"],
        created=datetime.fromtimestamp(row["created"], UTC).astimezone(),
        seconds=row["seconds"],
        error=row["error"],
        report_json=row["report"],
    )
