"""The SQLite file that holds the queue, the reports and the finished trials."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import DISK_FULL, LabError
from ..paths import home, replacing

# Each migration takes the store from one version to the next. A released one never changes.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        spec TEXT NOT NULL,
        status TEXT NOT NULL,
        created REAL NOT NULL,
        queued REAL NOT NULL,
        seconds REAL NOT NULL DEFAULT 0,
        report TEXT,
        error TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE trials (key TEXT PRIMARY KEY, result TEXT NOT NULL);
    CREATE TABLE run_trials (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        trial TEXT NOT NULL,
        PRIMARY KEY (run, trial)
    );
    CREATE TABLE speeds (
        device TEXT NOT NULL,
        work TEXT NOT NULL,
        seconds REAL NOT NULL,
        reference_seconds REAL NOT NULL,
        PRIMARY KEY (device, work)
    );
    """,
    """
    ALTER TABLE runs ADD round INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD estimate REAL NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD engine INTEGER NOT NULL DEFAULT 2;
    CREATE INDEX runs_by_status ON runs (status);
    CREATE TABLE run_owners (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (run, owner)
    );
    INSERT INTO run_owners SELECT id, '' FROM runs;
    """,
)
VERSION = len(MIGRATIONS)
# On a full disk SQLite cannot even read. Giving up this reserve leaves room to explain and to delete.
RESERVE_BYTES = 4 * 2**20
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_WRITE)
IS_ACTIVE = "status IN ('queued', 'running')"


def keep_reserve() -> None:
    if not (path := home() / "reserve").exists():
        with suppress(LabError), replacing(path) as temporary:
            temporary.write_bytes(bytes(RESERVE_BYTES))


def give_up_reserve() -> None:
    (home() / "reserve").unlink(missing_ok=True)


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = home() / "runs.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            connection.row_factory = sqlite3.Row
            if _version(connection) != VERSION:
                _migrate(connection, path)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            with connection:
                yield connection
    except sqlite3.DatabaseError as error:
        raise LabError(_advice(error, path)) from error


def rows(query: str, *values: object) -> list[sqlite3.Row]:
    with transaction() as database:
        return database.execute(query, values).fetchall()


def column(query: str, *values: object) -> list[Any]:
    return [row[0] for row in rows(query, *values)]


def change(statement: str, *values: object) -> bool:
    """Says whether any row was changed."""
    with transaction() as database:
        return bool(database.execute(statement, values).rowcount)


def field(path: str) -> str:
    """SQL for a field of a run's JSON, as in "spec.data". It is NULL where the JSON is damaged."""
    name, _, within = path.partition(".")
    # Without this guard, one damaged row would make SQLite refuse the whole query.
    return f"json_extract(iif(json_valid({name}), {name}, NULL), '$.{within}')"


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    with FileLock(home("locks") / "schema.lock"):
        if (version := _version(connection)) > VERSION:
            raise LabError(f"{path} was written by a newer SDA Lab. Upgrade this one to open it.")
        steps = "".join(MIGRATIONS[version:])
        connection.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT;"
        )


def _advice(error: sqlite3.DatabaseError, path: Path) -> str:
    code = getattr(error, "sqlite_errorcode", None)
    if code in _NO_ROOM:
        give_up_reserve()
        return DISK_FULL
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return (
            f"The store of runs at {path} is damaged. Close SDA Lab and put a backup in its place, or move "
            "it away to start with no runs."
        )
    return f"Cannot use the store of runs at {path}: {error}. Check that it can be written, and try again."
