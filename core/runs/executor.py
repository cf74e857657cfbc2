"""Carries a run out in this process. The caller holds the run's lock."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial

import torch

from ..data.catalogue import open_dataset
from ..errors import LabError
from ..experiments import cost
from ..experiments.perform import perform
from ..experiments.report import Report
from ..experiments.setting import Setting
from ..experiments.study import Study
from ..experiments.trial import Trial, TrialResult, Underway
from ..training import devices
from . import store, trials

PUBLISH_EVERY_SECONDS = 0.3


class _Stopped(Exception):
    """The run was cancelled or deleted."""


def warm_up() -> None:
    """PyTorch loads its compiler with the first optimiser, which takes seconds."""
    torch.optim.AdamW([torch.zeros(1, requires_grad=True)])


def carry_out(run_id: str, on_report: Callable[[Report], None]) -> None:
    try:
        _Execution(store.get(run_id), on_report).run()
    except _Stopped:
        pass
    except LabError as error:
        store.move(run_id, ["running"], "failed", str(error))
    except (MemoryError, torch.OutOfMemoryError):
        store.move(
            run_id, ["running"], "failed", "The memory ran out. Close other programs, or lower the effort."
        )
    except Exception as error:
        logging.getLogger("sda_lab").exception("Run %s failed", run_id)
        store.move(run_id, ["running"], "failed", f"Something unexpected stopped the run: {error}")
    else:
        store.move(run_id, ["running"], "finished")


class _Execution:
    def __init__(self, run: store.Run, on_report: Callable[[Report], None]):
        self.id, self.spec, self.on_report = run.id, run.spec, on_report
        self.started = time.monotonic() - run.seconds
        device = devices.resolve(run.spec.device)
        self.device_title = devices.describe(device)
        self.study = Study(Setting(run.spec, open_dataset(run.spec.data, run.spec.seed), device))
        self.results: dict[Trial, TrialResult] = {}
        self.underway: dict[Trial, Underway] = {}
        self.stopping = threading.Event()
        self.next_publish = 0.0

    def run(self) -> None:
        self._publish()
        warm_up()
        for stage in self.study.stages(self.results):
            self.results |= trials.claim(self.id, stage)
            if missing := [trial for trial in stage if trial not in self.results]:
                self._run_stage(missing)
        self._publish()

    def _run_stage(self, stage: list[Trial]) -> None:
        with devices.lanes(stage[0].device, stage[0].plan) as (pool, lanes):
            pending = {pool.submit(self._perform, trial, min(lanes, len(stage))): trial for trial in stage}
            try:
                while pending:
                    for future in wait(pending, PUBLISH_EVERY_SECONDS, FIRST_COMPLETED).done:
                        trial = pending.pop(future)
                        self.results[trial] = future.result()
                        self.underway.pop(trial, None)
                    if time.monotonic() >= self.next_publish:
                        self._publish()
            except BaseException:
                self.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _perform(self, trial: Trial, at_once: int) -> TrialResult:
        def timed(work: cost.Work, seconds: float) -> None:
            trials.record_speed(self.spec.device, work.kind, seconds / at_once, work.reference_seconds)

        result = perform(trial, self.study.dataset, partial(self._watch, trial), timed)
        trials.save(trial, result)
        return result

    def _watch(self, trial: Trial, underway: Underway) -> None:
        if self.stopping.is_set():
            raise _Stopped
        self.underway[trial] = underway

    def _publish(self) -> None:
        began, began_working = time.monotonic(), time.thread_time()
        speeds = trials.speeds(self.spec.device)
        report = self.study.report(self.results, dict(self.underway), speeds, self.device_title)
        if not store.publish(self.id, report, began - self.started):
            raise _Stopped
        self.on_report(report)
        # A very large study takes longer to report on, and must not spend its time on that.
        self.next_publish = began + max(PUBLISH_EVERY_SECONDS, 30 * (time.thread_time() - began_working))
