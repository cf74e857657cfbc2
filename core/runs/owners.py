"""A run belongs to all who asked for it, and only they can change it. `store.get` says who can read it."""

import json
from collections.abc import Collection

from .. import hosting
from ..data import sharing
from ..errors import LabError
from . import leftovers, new_sites, reviews, store
from .database import IS_ACTIVE, change, column, field, transaction
from .queue import NEXT_ROUND
from .store import owners_of as of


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
        database.execute(
            f"UPDATE runs SET round = min(round, {NEXT_ROUND}) WHERE id = ?", (hosting.visitor(), run_id)
        )
        store.own(database, run_id)


def make_one_job(run_ids: Collection[str]) -> None:
    """The runs of one job share their time of queueing. Each still takes a turn of its own in the queue."""
    of_job = f"{IS_ACTIVE} AND id IN (SELECT value FROM json_each(?1))"
    statement = f"UPDATE runs SET queued = (SELECT min(queued) FROM runs WHERE {of_job}) WHERE {of_job}"
    change(statement, json.dumps([*run_ids]))


def cancel(run_id: str) -> None:
    if (status := store.get(run_id).status) not in store.ACTIVE:
        raise LabError(f"Run {run_id} is not waiting or running (it is {status}), so it cannot be cancelled.")
    stop(run_id)


def stop(run_id: str) -> None:
    """Cancels it if it is active or, if others have asked for it too, leaves it to them."""
    check_mine(run_id)
    if store.get(run_id).status in store.ACTIVE:
        _leave(run_id, as_the_last=f"UPDATE runs SET status = 'cancelled' WHERE id = ? AND {IS_ACTIVE}")


def delete(run_id: str) -> None:
    """Also forgets the trials, models and new site that no other run uses. Its other owners keep it."""
    check_mine(run_id)
    sites = column(f"SELECT {field('spec.new_site.id')} FROM runs WHERE id = ?", run_id)
    if _leave(run_id, as_the_last="DELETE FROM runs WHERE id = ?"):
        reviews.forget(run_id)
        sharing.set_shared(run_id, False)
        for site in filter(None, sites):
            new_sites.forget(site)
        leftovers.remove()


def _leave(run_id: str, as_the_last: str) -> bool:
    """Says whether the statement was run, as it is for the host and the last owner. Others just leave."""
    with transaction() as database:
        # The write lock keeps anybody from joining between this look and what follows from it.
        database.execute("BEGIN IMMEDIATE")
        if is_last := (me := hosting.visitor()) == hosting.HOST or of(run_id) == {me}:
            database.execute(as_the_last, (run_id,))
        else:
            database.execute("DELETE FROM run_owners WHERE run = ? AND owner = ?", (run_id, me))
    return is_last
