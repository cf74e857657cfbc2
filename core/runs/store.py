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
from functools import cached_property
from typing import Literal

from filelock import FileLock, Timeout

from ..errors import LabError
from ..experiments.report import Report
from ..experiments.spec import RunSpec
from ..experiments.trial import TrialResult
from ..paths import home
from .database import transaction

Status = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("cancelled", "interrupted", "failed")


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
        return None if self.report_json is None else Report.from_json(self.report_json)


def new_id() -> str:
    return secrets.token_hex(5)


def lock(run_id: str, timeout: float) -> FileLock:
    return FileLock(home("locks") / f"run-{run_id}.lock", timeout=timeout)


def add(run_id: str, title: str, spec: RunSpec, status: Status) -> None:
    with transaction() as database:
        database.execute(
            "INSERT INTO runs (id, title, spec, status, created, queued) VALUES (?1, ?2, ?3, ?4, ?5, ?5)",
            (run_id, title, spec.model_dump_json(), status, time.time()),
        )


def add_finished(run: Run, results: Mapping[str, TrialResult]) -> None:
    """One that was made elsewhere, with its trials by key. All of it or, if it is already here, nothing."""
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


def get(run_id: str) -> Run:
    _notice_interruptions()
    with transaction() as database:
        row = database.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
    if row is None:
        raise LabError(f"There is no run “{run_id}”. It may have been deleted, or made on another computer.")
    return _run(row)


def exists(run_id: str) -> bool:
    with transaction() as database:
        return bool(database.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchone())


def find(spec: RunSpec) -> str | None:
    """The newest run of this spec that was finished here, or is on its way."""
    _notice_interruptions()
    with transaction() as database:
        row = database.execute(
            "SELECT id FROM runs WHERE spec = ? AND status IN ('queued', 'running', 'finished')"
            " AND json_extract(report, '$.is_imported') IS NOT 1 ORDER BY created DESC",
            (spec.model_dump_json(),),
        ).fetchone()
    return row[0] if row else None


def newest_first() -> list[Run]:
    _notice_interruptions()
    with transaction() as database:
        return [_run(row) for row in database.execute("SELECT * FROM runs ORDER BY created DESC")]


def with_status(status: Status) -> list[str]:
    """Ids, in the order of the queue."""
    with transaction() as database:
        return [
            row[0]
            for row in database.execute("SELECT id FROM runs WHERE status = ? ORDER BY queued", (status,))
        ]


def move(run_id: str, origins: Collection[Status], status: Status, error: str = "") -> bool:
    """Changes the status if it is one of `origins`, and says whether it was."""
    marks = ", ".join("?" * len(origins))
    with transaction() as database:
        return bool(
            database.execute(
                f"UPDATE runs SET status = ?, error = ?, queued = ? WHERE id = ? AND status IN ({marks})",
                (status, error, time.time(), run_id, *origins),
            ).rowcount
        )


def publish(run_id: str, report: Report, seconds: float) -> bool:
    """False if the run has been cancelled or deleted meanwhile."""
    with transaction() as database:
        return bool(
            database.execute(
                "UPDATE runs SET report = ?, seconds = ? WHERE id = ? AND status = 'running'",
                (report.model_dump_json(), seconds, run_id),
            ).rowcount
        )


def cancel(run_id: str) -> None:
    run = get(run_id)
    if not move(run_id, ACTIVE, "cancelled"):
        raise LabError(
            f"Run {run_id} is not waiting or running (it is {run.status}), so it cannot be cancelled."
        )


def delete(run_id: str) -> None:
    """Also forgets the trials and models that no other run uses."""
    get(run_id)
    with transaction() as database:
        database.execute("DELETE FROM runs WHERE id = ?", (run_id,))
        database.execute("DELETE FROM trials WHERE key NOT IN (SELECT trial FROM run_trials)")
        needed = {row[0] for row in database.execute("SELECT trial FROM run_trials")}
        for model in home("models").glob("*.safetensors"):
            if model.stem not in needed:
                with suppress(OSError):  # Windows keeps a file that is open; the next deletion takes it
                    model.unlink()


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
