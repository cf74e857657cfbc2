"""Which runs a visitor to a shared server may start."""

import os

from .. import hosting
from ..errors import LabError
from ..experiments.spec import EFFORTS, SCHEDULER_VARIABLE, Effort, RunSpec
from ..words import counted, duration
from . import store
from .database import IS_ACTIVE, column

MAX_BUNDLES, MAX_BUNDLE_BYTES = 20, 10**7


def efforts() -> tuple[Effort, ...]:
    limits = hosting.visitors_limits()
    return EFFORTS[: EFFORTS.index(limits.max_effort) + 1] if limits else EFFORTS


def hosts_scheduler() -> str | None:
    return os.environ.get(SCHEDULER_VARIABLE) or None


def check_run(spec: RunSpec, seconds: float) -> None:
    if not (limits := hosting.visitors_limits()):
        return
    if spec.scheduler not in (None, hosts_scheduler()):
        hosting.refuse_visitors("name a cluster")
    if spec.effort not in efforts():
        raise LabError(f"On this server, the highest effort is “{limits.max_effort}”.")
    if seconds > 60 * limits.max_minutes:
        raise LabError(
            f"This would take about {duration(seconds)}, and the limit on this server is "
            f"{duration(60 * limits.max_minutes)}. Ask for less, such as fewer repeats."
        )


def check_bundle(size: int) -> None:
    if hosting.visitors_limits() and (size > MAX_BUNDLE_BYTES or store.count_imported() >= MAX_BUNDLES):
        raise LabError(
            f"This server keeps {MAX_BUNDLES} run files for each visitor, of up to "
            f"{MAX_BUNDLE_BYTES // 10**6} MB each. The Runs page deletes old ones."
        )


def check_room() -> None:
    # Listing the active runs also notices those that were interrupted, which take no room.
    if not ((limits := hosting.visitors_limits()) and store.active()):
        return
    # The runs of one job share their time of queueing.
    jobs = f"SELECT DISTINCT queued FROM runs JOIN run_owners ON run = id WHERE {IS_ACTIVE} AND owner = ?"
    if len(column(jobs, hosting.visitor())) >= limits.max_runs:
        raise LabError(
            f"You have {counted(limits.max_runs, 'run')} waiting or training, which is the limit on this "
            "server. A table of the paper counts as one. Let one finish, or cancel one on the Runs page."
        )
