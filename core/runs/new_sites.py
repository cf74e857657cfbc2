"""Which new sites' pictures are kept. They stay while a run needs them, and for an hour before one does."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .. import hosting
from ..data import holds, sites
from ..errors import LabError
from ..words import counted
from .database import column, field

WAITING_SECONDS = 3600


def make_room() -> None:
    """Call this before keeping a site. A visitor's next upload replaces one that no run has used."""
    forget_waiting(WAITING_SECONDS)
    if not (limits := hosting.visitors_limits()):
        return
    for site in waiting():
        if site.owner == hosting.visitor():
            sites.delete(site.id)
    if sum(site.owner == hosting.visitor() for site in sites.every()) >= limits.max_uploads:
        raise LabError(
            f"This server keeps {counted(limits.max_uploads, 'new site')} for each visitor. Deleting a run "
            "on the Runs page frees its site."
        )


def waiting() -> list[sites.Site]:
    """The sites that no run uses, and that no command is about to start one on."""
    # The runs are looked at last, because a command lets go of its site only once its run is in the store.
    free = [site for site in sites.every() if not holds.is_held(site.id)]
    needed = _needed() if free else set()
    return [site for site in free if site.id not in needed]


def forget_waiting(after_seconds: float = -math.inf) -> None:
    for site in waiting():
        if age(site) > after_seconds:
            sites.delete(site.id)


@contextmanager
def awaiting_run(site_id: str) -> Iterator[None]:
    """Keeps the site meanwhile, and deletes it afterwards if no run came of it."""
    try:
        with holds.holding(site_id):
            yield
    finally:
        forget(site_id)


def forget(site_id: str) -> None:
    if not holds.is_held(site_id) and site_id not in _needed():
        sites.delete(site_id)


def _needed() -> list[str | None]:
    return column(f"SELECT {field('spec.new_site.id')} FROM runs")


def age(site: sites.Site) -> float:
    """In seconds, since the site was kept."""
    with suppress(OSError):
        return time.time() - (site.folder / "site.json").stat().st_mtime
    return 0
