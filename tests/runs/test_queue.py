import sqlite3
import time

import psutil
import pytest

from sda_lab import LabError
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import launch, local, owners, store
from sda_lab.core.runs.database import transaction


@pytest.fixture
def small(tints):
    return make_spec(tints, hold_out="red", candidates="hue", seeds=2, rule="paper")


def workers():
    children = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if child.cmdline()[-1].endswith("runs.worker")]


@pytest.fixture(autouse=True)
def end_workers():
    yield
    for worker in workers():
        worker.kill()


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished_trials():
    with transaction() as database:
        return database.execute("SELECT count(*) FROM trials").fetchone()[0]


@pytest.fixture
def performed(monkeypatch):
    trials, perform = [], local.perform_stack
    monkeypatch.setattr(
        local, "perform_stack", lambda stack, *rest: trials.extend(stack) or perform(stack, *rest)
    )
    return trials


def test_a_killed_workers_run_is_interrupted_and_resumes_to_the_same_result(small, performed):
    spec = small.but(seeds=10)
    run_id = launch.submit(spec)
    eventually(lambda: finished_trials() >= 3)
    assert store.get(run_id).status == "running"
    (worker,) = workers()
    worker.kill()
    eventually(lambda: store.get(run_id).status == "interrupted")

    kept = finished_trials()
    resumed = launch.resume_here(run_id)
    assert 0 < len(performed) == 21 - kept  # twenty probes and the graph

    owners.delete(run_id)
    assert not finished_trials()
    assert resumed.report.folds == launch.run_here(spec).report.folds


def test_the_worker_drops_a_cancelled_run_and_takes_the_next(small):
    long_run, short_run = (
        launch.submit(make_spec("rotated-mnist", effort="paper", rule="paper")),
        launch.submit(small),
    )
    eventually(lambda: store.get(long_run).report is not None)
    assert store.get(short_run).status == "queued"
    owners.cancel(long_run)
    eventually(lambda: store.get(short_run).status == "finished")
    assert store.get(long_run).status == "cancelled"
    assert len(workers()) == 1


@pytest.mark.steps(10)
def test_trials_are_shared_until_their_last_run_is_deleted(small, performed):
    first, second = launch.run_here(small), launch.run_here(small.but(seeds=3))
    assert len(performed) == finished_trials() == 7
    owners.delete(second.id)
    assert finished_trials() == 5
    assert store.get(first.id).report == first.report


def test_a_crash_fails_the_run_with_a_sentence(small, monkeypatch):
    monkeypatch.setattr(local, "perform_stack", lambda *_: 1 / 0)
    with pytest.raises(LabError, match="division by zero"):
        launch.run_here(small)
    assert [run.status for run in store.newest_first()] == ["failed"]


def test_a_newer_store_is_left_alone(home):
    store.newest_first()
    sqlite3.connect(home / "runs.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(LabError, match="newer SDA Lab"):
        store.newest_first()
