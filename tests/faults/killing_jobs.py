"""Kills a job with SIGKILL at random moments, checks what is left, and lets it go on to its end.

Every step has a process of its own, forked from one that has loaded torch. Moments are drawn in the job's
processor time, so they fall within its work however busy the computer is.
"""

import gzip
import hashlib
import json
import multiprocessing
import os
import random
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil
from tqdm import tqdm

from sda_lab.core.data.imports import library
from sda_lab.core.paths import home
from sda_lab.core.runs import leftovers, store
from tests.faults import jobs
from tests.files import PATIENT

# A job is killed up to this many times before it may finish.
KILLS_IN_A_ROW = 4
# Each process would otherwise import these anew. The benchmark's own module needs the last.
LOADED = [__name__, "sda_lab.core.runs.executor", "torch._dynamo", "scipy.stats", "tests.browser.harness"]


class Killer:
    """Keeps the inputs, the undisturbed outcomes and the killed job's home in one folder."""

    def __init__(self, folder):
        self.folder, self._undisturbed = folder, {}
        self._forking = multiprocessing.get_context("forkserver")
        self._forking.set_forkserver_preload(LOADED)
        jobs.write_inputs(folder / "inputs")

    def kill(self, job, kills, seed=0):
        """Gives counts of what happened, and raises at the first thing that is wrong."""
        rng, counts, (expected, seconds) = random.Random(f"{job} {seed}"), Counter(), self.undisturbed(job)
        while counts["kills"] < kills:
            place, left = self._new_place(job, "killed"), seconds
            for _ in range(min(KILLS_IN_A_ROW, kills - counts["kills"])):
                told, moment = len(_told(place)), rng.uniform(0, left)
                if not _killed(self._start(_work, place, job), place, moment):
                    counts["too late, not counted"] += 1
                    break
                # What is left to do shrinks, though unfinished work is done again.
                left -= moment / 2
                counts.update(self._check(place, expected), kills=1)
                counts["after new work was done"] += len(_told(place)) > told
            else:
                _wait(self._start(_work, place, job))
            assert self._outcome(place) == expected, f"{job} ends otherwise than if it is left alone"
            counts["equal outcomes"] += 1
        return counts

    def undisturbed(self, job):
        """The job's outcome, and its processor seconds."""
        if job not in self._undisturbed:
            _wait(self._start(_work, place := self._new_place(job, job), job))
            self._undisturbed[job] = self._outcome(place), float((place / "seconds").read_text())
        return self._undisturbed[job]

    def _new_place(self, job, name):
        shutil.rmtree(place := self.folder / name, ignore_errors=True)
        place.mkdir()
        if job == "review":
            self.undisturbed("label")
            shutil.copytree(self.folder / "label/home", place / "home")
        return place

    def _check(self, place, expected):
        """A copy is checked, because looking mends things, and the job must go on from what the kill left."""
        shutil.rmtree(copy := self.folder / "checked", ignore_errors=True)
        shutil.copytree(place, copy)
        _wait(self._start(_check, copy, expected["data sets"]))
        return json.loads((copy / "found").read_text())

    def _outcome(self, place):
        _wait(self._start(_describe, place))
        return json.loads((place / "found").read_text())

    def _start(self, step, place, *arguments):
        (place / "begun").unlink(missing_ok=True)
        process = self._forking.Process(target=_in_place, args=(step, place, *arguments), daemon=True)
        process.start()
        return process


def _wait(process):
    process.join()
    assert process.exitcode == 0, "the process has printed what went wrong"


def _killed(process, place, moment):
    """Says whether the kill came after the job began, and before it had its outcome."""
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(process.pid)
        while process.is_alive() and not (place / "begun").exists():
            time.sleep(0.002)
        end = sum(watched.cpu_times()[:2]) + moment
        while process.is_alive() and (left := end - sum(watched.cpu_times()[:2])) > 0:
            time.sleep(max(left / os.cpu_count(), 0.002))
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL), "the process has printed what went wrong"
    return not (place / "outcome").exists()


def _told(place):
    """A line that the kill has cut short was never told."""
    lines = (place / "told").read_text().split("\n")[:-1] if (place / "told").exists() else []
    return [pair for line in lines for pair in json.loads(line).items()]


def _in_place(step, place, *arguments):
    os.environ["SDA_LAB_HOME"] = str(place / "home")
    tqdm.set_lock(threading.RLock())  # Its own lock is a semaphore of the system's, which a kill would leak.
    if (found := step(place, *arguments)) is not None:
        (place / "found").write_text(json.dumps(found))


def _work(place, job):
    with (place / "told").open("a", buffering=1) as told:
        (place / "begun").touch()
        began = time.process_time()
        outcome = jobs.JOBS[job](place.parent / "inputs", lambda done: told.write(f"{json.dumps(done)}\n"))
    (place / "seconds").write_text(str(time.process_time() - began))
    (place / "draft").write_text(json.dumps(outcome))
    (place / "draft").replace(place / "outcome")


def _check(place, whole_data_sets):
    was_running, had_drafts = bool(store.with_status("running")), any(home().rglob("*.part"))
    assert {*_told(place)} <= jobs.kept().items(), "something that was finished or answered is lost"
    assert store.with_damaged() == (runs := store.newest_first()), "a run is damaged"
    assert {run.status for run in runs} <= {"interrupted", "finished"}, "a run has failed or stays running"
    for title, content in jobs.data_sets().items():
        assert content == whole_data_sets[title], f"{title} is half imported"
    _sweep_a_day_later()
    return {"in a run": was_running, "in a file's write": had_drafts}


def _describe(place):
    assert {*_told(place)} <= jobs.kept().items(), "something that was finished or answered is lost"
    _sweep_a_day_later()
    return {
        "outcome": json.loads((place / "outcome").read_text()),
        "data sets": jobs.data_sets(),
        "runs": [run.status for run in store.newest_first()],
        "models": {
            path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in home("models").iterdir()
        },
        "sites": sorted(path.relative_to(home()).as_posix() for path in home("sites").rglob("*")),
    }


def _sweep_a_day_later():
    for path in home().rglob("*"):
        os.utime(path, (time.time() - 86400,) * 2)
    leftovers.remove()
    assert not [*home().rglob("*.part"), *leftovers.folders()], "a draft stays for good"
    assert {*home("datasets").iterdir()} == {entry.folder for entry in library.entries()}
    for path in filter(os.path.isfile, home("datasets").rglob("*")):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".tgz" else path.read_bytes()
        assert PATIENT.encode() not in content, f"{path} names a patient"
