"""Deletes what visitors to a shared server uploaded, once it is old."""

import time
from contextlib import suppress

from .. import hosting
from ..data import snapshots
from ..data.imports import library, quota
from . import deleting, leftovers, new_sites, store


def sweep(limits: hosting.Limits) -> None:
    """A data set that a run still needs waits for the next sweep."""
    needed = {run.spec.data for run in store.newest_first() if run.status in store.ACTIVE}
    for entry in library.entries():
        with suppress(OSError):  # Another server on this home folder may have been quicker.
            if entry.owner and entry.id not in needed and quota.expires(entry.folder, limits) < time.time():
                deleting.delete_data(entry)
    new_sites.expire(limits)
    leftovers.remove()
    for picture in snapshots.of_visitors().glob("*.png"):
        with suppress(OSError):
            if picture.stat().st_mtime + limits.keep_days * quota.DAY < time.time():
                picture.unlink()
