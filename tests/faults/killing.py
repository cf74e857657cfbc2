"""Kills the worker or the server at random moments while a user starts runs, and checks what is left."""

import asyncio
import os
import random
import time
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import psutil
from websockets import ConnectionClosed

from sda_lab.core.runs import launch, store
from sda_lab.core.runs.database import transaction
from tests.browser.visitor import Visitor

SELECT_AND_TRAIN = "rule=paper&candidates=rotation,shear&seeds=2&images=60"
ONLY_SELECT = "rule=paper&candidates=rotation&seeds=2&images=60&hold_out=+none"
UNFINISHED_AT_ONCE = 2


def finished():
    """Every finished trial and run, as stored."""
    with transaction() as database:
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        query = "SELECT key, result FROM trials UNION SELECT id, report FROM runs WHERE status = 'finished'"
        return dict(map(tuple, database.execute(query)))


async def use(server, settings=None):
    """Resumes what was interrupted and, given `settings`, keeps the queue full. All through the pages."""
    visitor = Visitor(server.url)
    await visitor.arrive()
    while True:
        runs = store.newest_first()
        assert "failed" not in {run.status for run in runs}
        unfinished = [run for run in runs if run.status != "finished"]
        if not (unfinished or settings):
            return await visitor.leave()
        for run in unfinished:
            await visitor.open("runs", f"run={run.id}")
            if visitor.reads("interrupted"):
                assert visitor.reads("Resume picks up")
                await visitor.set("button", "Resume", trigger_value=True)
        if settings and len(unfinished) < UNFINISHED_AT_ONCE:
            await visitor.open("select", f"{settings}&seed={len(runs)}")
            await visitor.set("button", "Run SDA", trigger_value=True)
        assert not visitor.errors
        await asyncio.sleep(0.3)


async def kill_once(server, victim, settings, rng, latest_seconds):
    """Says whether a run was training."""
    using = asyncio.create_task(use(server, settings))
    # One kill in five comes while things start up. There, a kill has less to harm.
    waits = rng.random() > 0.2
    while not (using.done() or (store.with_status("running") if waits else server.workers())):
        await asyncio.sleep(0.02)
    await asyncio.sleep(rng.uniform(0, latest_seconds))
    before, running = finished(), store.with_status("running")
    if victim == "server":
        server.stop()
    else:
        for worker in (workers := server.workers()):
            worker.kill()
        while any(map(is_alive, workers)):
            await asyncio.sleep(0)
        # A page may hold the lock just now, as it notices the same.
        deadline = time.monotonic() + 1
        while any(store.get(run_id).status == "running" for run_id in running):
            assert time.monotonic() < deadline, "a run stays running"
    using.cancel()
    with suppress(asyncio.CancelledError, ConnectionClosed):
        await using
    if victim == "server":
        server.start()
    assert before.items() <= finished().items(), "a finished result is lost"
    return bool(running)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False


def survive(server, victims, settings, seed=0, latest_seconds=4):
    """Gives counts of what happened. In the end, every run equals the same run made undisturbed."""
    rng, counts = random.Random(seed), Counter()

    async def mayhem():
        for victim in victims:
            counts[f"kills of the {victim}"] += 1
            counts["kills while a run trained"] += await kill_once(
                server, victim, settings, rng, latest_seconds
            )
        await asyncio.wait_for(use(server), 300)

    asyncio.run(mayhem())
    runs = store.newest_first()
    with patch.dict(os.environ, SDA_LAB_HOME=str(server.home / "undisturbed")):
        for run in runs:
            assert run.report.folds == launch.run_here(run.spec).report.folds
            counts["runs that equal an undisturbed one"] += 1
    return counts
