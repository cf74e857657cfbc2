"""The process that works through the queue. The app starts it; it leaves when there is long nothing to do."""

import faulthandler
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import Timeout

from .. import hosting
from ..data import mapped
from . import queue, store
from .worker_process import LOAD_SECONDS, LOAD_SECONDS_VARIABLE, READY, worker_lock

IDLE_SECONDS = 300
POLL_SECONDS = 0.2
NICENESS = 10


def work() -> None:
    # The timer needs no interpreter lock, so it ends even an import that hangs inside a library.
    faulthandler.enable()
    faulthandler.dump_traceback_later(float(os.environ.get(LOAD_SECONDS_VARIABLE, LOAD_SECONDS)), exit=True)
    # This is imported after the lock is taken, so that a spare worker never loads torch.
    from .executor import carry_out

    faulthandler.cancel_dump_traceback_later()
    with suppress(OSError):  # On a full disk, the run itself says so.
        os.write(sys.stdout.fileno(), f"{READY}\n".encode())

    idle_since = time.monotonic()
    while time.monotonic() - idle_since < IDLE_SECONDS:
        for run_id in queue.waiting()[:1]:
            with suppress(Timeout), store.lock(run_id, timeout=1):
                if store.move(run_id, ["queued"], "running"):
                    carry_out(run_id, lambda _: None)
            mapped.let_go()  # An idle worker must not keep Windows from deleting the last run's images.
            idle_since = time.monotonic()
        time.sleep(POLL_SECONDS)


def _give_way_to_pages() -> None:
    """A class waits for its pages, so on a shared server training takes what they leave of the cores."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
        # Linux shares the cores among sessions first, so a process with a session of its own must lower that.
        if os.getsid(0) == os.getpid():
            with suppress(OSError):
                Path("/proc/self/autogroup").write_text(str(NICENESS), encoding="ascii")


def main() -> None:
    # The wait lets a page finish checking whether the lock is free.
    with suppress(Timeout):
        with worker_lock().acquire(timeout=0.5):
            work()
        # A run queued as the lock was let go has seen a live worker, and started no other.
        if queue.waiting():
            main()


if __name__ == "__main__":
    if hosting.limits():
        _give_way_to_pages()
    main()
