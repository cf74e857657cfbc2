"""Leads a run from stage to stage, and stores what it finds. The caller holds the run's lock."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress

import torch

from ..data.catalogue import open_dataset
from ..errors import DISK_FULL, LabError, is_disk_full
from ..experiments.context import RunContext
from ..experiments.schedule import Schedule
from ..experiments.spec import RunSpec
from ..results.report import Report
from ..results.reporter import Reporter
from ..trials import cost, stacks
from ..trials.trial import Hooks, Result, Stack, Trial, Underway
from . import database, finished_trials, leftovers, machines, store
from .local import ThisComputer


def carry_out(run_id: str, on_report: Callable[[Report], None]) -> None:
    try:
        database.keep_reserve()
        run = store.get(run_id)
        with closing(_machines_for(run.spec)) as working:
            _Execution(run, working, on_report).run()
        store.move(run_id, ["running"], "finished")
    except machines.Stopped:
        pass
    except Exception as error:
        if (reason := _reason(run_id, error)) == DISK_FULL:
            database.give_up_reserve()
        store.move(run_id, ["running"], "failed", reason)
    # The run or its data set may have been deleted while it still wrote models.
    with suppress(LabError):
        leftovers.remove()


def _machines_for(spec: RunSpec) -> machines.Machines:
    if not spec.scheduler:
        return ThisComputer(spec.device)
    try:
        from .cluster.client import Cluster
    except ModuleNotFoundError as error:
        raise LabError(
            f"A scheduler needs Dask, and {error.name} is not installed. In SDA Lab’s environment, run "
            "`pip install distributed`."
        ) from None
    return Cluster(spec.scheduler, spec.device)


def _reason(run_id: str, error: Exception) -> str:
    if isinstance(error, LabError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    # An Apple GPU's errors have no classes of their own, and name it MPS.
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or "MPS backend out of memory" in str(error):
        return "The memory ran out. Close other programs, or lower the effort."
    logging.getLogger("sda_lab").error("Run %s failed", run_id, exc_info=error)
    if "MPS" in str(error):
        cause = str(error).partition(". ")[0].rstrip(".")
        return f"The Apple GPU cannot do this run: {cause}. Start it again with the device cpu."
    return f"Something unexpected stopped the run: {error}"


class _Execution:
    def __init__(self, run: store.Run, working: machines.Machines, on_report: Callable[[Report], None]):
        self.id, self.spec, self.on_report = run.id, run.spec, on_report
        self.started = time.monotonic() - run.seconds
        self.machines = working
        self.context = RunContext(run.spec, open_dataset(run.spec.data, run.spec.seed), working.device)
        self.schedule = Schedule(self.context)
        self.reporter = Reporter(self.schedule, working.notes)
        self.results: dict[Trial, Result] = {}
        self.underway: dict[Trial, Underway] = {}
        self.next_publish = 0.0

    def run(self) -> None:
        self._publish()
        for stage in self.schedule.stages(self.results):
            self.results |= finished_trials.claim(self.id, stage)
            if missing := [trial for trial in stage if trial not in self.results]:
                self._run_stage(missing)
        self._publish()

    def _run_stage(self, stage: list[Trial]) -> None:
        hooks = Hooks(self._watch, self._timed)
        with closing(self.machines.perform(stacks.of(stage), self.context.dataset, hooks)) as arrivals:
            for finished in arrivals:
                if finished:
                    finished_trials.save(finished)
                self.results |= finished
                for trial in finished:
                    self.underway.pop(trial, None)
                if time.monotonic() >= self.next_publish:
                    self._publish()

    def _watch(self, stack: Stack, underway: Underway) -> None:
        self.underway.update(dict.fromkeys(stack, underway))

    def _timed(self, work: cost.Work, seconds: float) -> None:
        finished_trials.record_speed(self.spec.machine, work.kind, seconds, work.reference_seconds)

    def _publish(self) -> None:
        began, began_working = time.monotonic(), time.thread_time()
        speeds = finished_trials.speeds(self.spec.machine)
        report = self.reporter.report(self.results, dict(self.underway), speeds, self.machines.title)
        if not store.publish(self.id, report, began - self.started):
            raise machines.Stopped
        self.on_report(report)
        # A very large run takes longer to report on, and must not spend its time on that.
        self.next_publish = began + max(
            machines.NEWS_EVERY_SECONDS, 30 * (time.thread_time() - began_working)
        )
