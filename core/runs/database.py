"""The SQLite file that holds the queue, the reports and the finished trials."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from filelock import FileLock

from ..errors import LabError
from ..paths import home

VERSION = 1
SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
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
PRAGMA user_version = {VERSION};
COMMIT;
"""


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = home() / "runs.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            connection.row_factory = sqlite3.Row
            if _version(connection) == 0:
                with FileLock(home("locks") / "schema.lock"):
                    if _version(connection) == 0:
                        connection.executescript(SCHEMA)
            if _version(connection) > VERSION:
                raise LabError(f"{path} was written by a newer SDA Lab. Upgrade this one to open it.")
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            with connection:
                yield connection
    except sqlite3.DatabaseError as error:
        raise LabError(f"Cannot use the store of runs at {path}: {error}.") from error
