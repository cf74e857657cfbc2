"""The process that works through the queue. The app starts it; it leaves when there is long nothing to do."""

import time
from contextlib import suppress

from filelock import Timeout

from . import queue, store
from .launch import worker_lock

IDLE_SECONDS = 300
POLL_SECONDS = 0.2


def work() -> None:
    # This is imported after the lock is taken, so that a spare worker never loads torch.
    from .executor import carry_out

    idle_since = time.monotonic()
    while time.monotonic() - idle_since < IDLE_SECONDS:
        for run_id in queue.waiting()[:1]:
            with suppress(Timeout), store.lock(run_id, timeout=1):
                if store.move(run_id, ["queued"], "running"):
                    carry_out(run_id, lambda _: None)
            idle_since = time.monotonic()
        time.sleep(POLL_SECONDS)


def main() -> None:
    # The wait lets a page finish checking whether the lock is free.
    with suppress(Timeout):
        with worker_lock().acquire(timeout=0.5):
            work()
        # A run queued as the lock was let go has seen a live worker, and started no other.
        if queue.waiting():
            main()


if __name__ == "__main__":
    main()
