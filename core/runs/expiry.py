"""Deletes what visitors to a shared server uploaded, once it is old."""

import time
from contextlib import suppress

from .. import hosting
from ..data import sites, snapshots
from ..data.imports import library, quota
from . import deleting, leftovers, new_sites, store


def sweep(limits: hosting.Limits) -> None:
    """What an active run needs waits for the next sweep. A run whose pictures have gone keeps its table."""
    specs, seconds = [run.spec for run in store.active()], limits.keep_days * quota.DAY
    needed = {spec.data for spec in specs} | {spec.new_site.id for spec in specs if spec.new_site}
    for entry in library.entries():
        with suppress(OSError):  # Another server on this home folder may have been quicker.
            if entry.owner and entry.id not in needed and quota.expires(entry.folder, limits) < time.time():
                deleting.delete_data(entry)
    for site in sites.every():
        if site.owner and site.id not in needed and new_sites.age(site) > seconds:
            sites.delete(site.id)
    leftovers.remove()
    for picture in snapshots.of_visitors().glob("*.png"):
        with suppress(OSError):
            if picture.stat().st_mtime + seconds < time.time():
                picture.unlink()
