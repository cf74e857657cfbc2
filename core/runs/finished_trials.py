"""Finished trials, shared by all runs, and how fast this computer did them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ..errors import LabError
from ..models import stored
from ..results.tallies import Tallies
from ..trials.cost import Speeds
from ..trials.final import FinalResult
from ..trials.trial import Result, Trial
from .database import change, column, rows, transaction

# This share of the earlier timings survives each new one.
MEMORY = 0.8


def claim(run_id: str, needed: Iterable[Trial]) -> dict[Trial, Result]:
    """Records that the run needs these trials, and gives the results of those that any run has finished."""
    finished = {}
    with transaction() as database:
        for trial in needed:
            key = trial.digest()
            database.execute(
                "INSERT OR IGNORE INTO run_trials SELECT id, ? FROM runs WHERE id = ?", (key, run_id)
            )
            if row := database.execute("SELECT result FROM trials WHERE key = ?", (key,)).fetchone():
                # A damaged result is made again, as is one whose model is damaged, gone or without pictures.
                with suppress(LabError):
                    result = trial.result_type.from_json(row[0])
                    if not (trial.left_a_model(result) and lost_its_pictures(stored.read(key))):
                        finished[trial] = result
    return finished


def lost_its_pictures(model: stored.Stored) -> bool:
    """A model's pictures are deleted with its data set."""
    return len(model.mistake_pixels) < len(model.card.mistakes)


def save(finished: Mapping[Trial, Result]) -> None:
    with transaction() as database:
        for trial, result in finished.items():
            if result.is_lasting:
                insert(database, trial.digest(), result)


def insert(database: sqlite3.Connection, key: str, result: Result) -> None:
    database.execute("INSERT OR REPLACE INTO trials VALUES (?, ?)", (key, result.model_dump_json()))


def forget_unused() -> None:
    # The store stays locked until the models are gone, so that no run claims one of them meanwhile.
    with transaction() as database:
        database.execute("DELETE FROM trials WHERE key NOT IN (SELECT trial FROM run_trials)")
        stored.keep_only({row[0] for row in database.execute("SELECT trial FROM run_trials")})


def finals(keys: Iterable[str]) -> list[FinalResult]:
    query = "SELECT result FROM json_each(?) AS asked JOIN trials ON trials.key = value ORDER BY asked.key"
    return [*map(FinalResult.from_json, column(query, json.dumps([*keys])))]


def tallies(keys: Iterable[str]) -> Tallies:
    """Sums the tallies of these final trials."""
    total: Tallies = Counter()
    for result in finals(keys):
        total.update({tally[:3]: tally[3] for tally in result.tallies})
    return total


def record_speed(device: str, work: str, seconds: float, reference_seconds: float) -> None:
    statement = (
        "INSERT INTO speeds VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
        " SET seconds = seconds * ?5 + ?3, reference_seconds = reference_seconds * ?5 + ?4"
    )
    change(statement, device, work, seconds, reference_seconds, MEMORY)


def speeds(device: str) -> Speeds:
    return dict(
        map(tuple, rows("SELECT work, seconds / reference_seconds FROM speeds WHERE device = ?", device))
    )
