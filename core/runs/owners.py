"""A run belongs to all who asked for it, and only they can change it. `store.get` says who can read it."""

import json
import sqlite3
from collections.abc import Collection

from .. import hosting
from ..data import sharing
from ..errors import LabError
from . import finished_trials, leftovers, new_sites, queue, reviews, store
from .database import transaction

_IS_ACTIVE = "status IN ('queued', 'running')"


def of(run_id: str) -> set[str]:
    """The set is empty if there is no such run."""
    with transaction() as database:
        return store.owners_of(database, run_id)


def is_mine(run_id: str) -> bool:
    return any(map(hosting.may_change, of(run_id)))


def check_exists(run_id: str) -> None:
    if not of(run_id):
        raise store.missing(run_id)


def check_mine(run_id: str) -> None:
    check_exists(run_id)
    if not is_mine(run_id):
        raise LabError("This run is someone else’s. You can look at it, but not change it.")


def share(run_id: str, is_on: bool) -> None:
    check_mine(run_id)
    sharing.set_shared(run_id, is_on)


def join(run_id: str) -> None:
    """Makes it this visitor's too. It moves up the queue if their turn comes sooner."""
    with transaction() as database:
        turn = queue.next_round(database, hosting.visitor())
        database.execute("UPDATE runs SET round = min(round, ?) WHERE id = ?", (turn, run_id))
        store.own(database, run_id)


def make_one_job(run_ids: Collection[str]) -> None:
    """The runs of one job share their time of queueing. Each still takes a turn of its own in the queue."""
    of_job = f"{_IS_ACTIVE} AND id IN (SELECT value FROM json_each(:ids))"
    with transaction() as database:
        database.execute(
            f"UPDATE runs SET queued = (SELECT min(queued) FROM runs WHERE {of_job}) WHERE {of_job}",
            {"ids": json.dumps([*run_ids])},
        )


def count_jobs() -> int:
    """How many of this visitor's jobs have a run that waits or trains."""
    with transaction() as database:
        query = (
            f"SELECT DISTINCT queued FROM runs JOIN run_owners ON run = id WHERE {_IS_ACTIVE} AND owner = ?"
        )
        return len(database.execute(query, (hosting.visitor(),)).fetchall())


def cancel(run_id: str) -> None:
    if (status := store.get(run_id).status) not in store.ACTIVE:
        raise LabError(f"Run {run_id} is not waiting or running (it is {status}), so it cannot be cancelled.")
    stop(run_id)


def stop(run_id: str) -> None:
    """Cancels it if it is active or, if others have asked for it too, leaves it to them."""
    check_mine(run_id)
    if store.get(run_id).status in store.ACTIVE:
        with transaction() as database:
            if _is_last_to_leave(database, run_id):
                database.execute(
                    "UPDATE runs SET status = 'cancelled' WHERE id = ? AND status IN (?, ?)",
                    (run_id, *store.ACTIVE),
                )


def delete(run_id: str) -> None:
    """Also forgets the trials, models and new site that no other run uses. Its other owners keep it."""
    check_mine(run_id)
    with transaction() as database:
        if not _is_last_to_leave(database, run_id):
            return
        site = new_sites.of_run(database, run_id)
        database.execute("DELETE FROM runs WHERE id = ?", (run_id,))
        finished_trials.forget_unused(database)
    reviews.forget(run_id)
    sharing.set_shared(run_id, False)
    if site:
        new_sites.forget(site)
    leftovers.remove()


def _is_last_to_leave(database: sqlite3.Connection, run_id: str) -> bool:
    """A visitor who is not the last owner just stops being one. The host always counts as the last."""
    # The write lock keeps anybody from joining between this look and what follows from it.
    database.execute("BEGIN IMMEDIATE")
    if (me := hosting.visitor()) == hosting.HOST or store.owners_of(database, run_id) == {me}:
        return True
    database.execute("DELETE FROM run_owners WHERE run = ? AND owner = ?", (run_id, me))
    return False
