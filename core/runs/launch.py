"""Starts runs: through the queue and its worker, or here in the calling process."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from filelock import FileLock, Timeout

from ..data.catalogue import BENCHMARKS, family, open_dataset
from ..data.images import Dataset
from ..errors import LabError
from ..experiments.efforts import plans_for
from ..experiments.report import Report
from ..experiments.setting import Setting
from ..experiments.spec import RunSpec
from ..experiments.study import Study
from ..paths import home
from . import store, trials

# How long a cancelled run may take to let go of its lock.
HAND_OVER_SECONDS = 60


def worker_lock() -> FileLock:
    return FileLock(home("locks") / "worker.lock", timeout=0)


def ensure_worker() -> None:
    """Starts the worker unless one is alive. It outlives this process; a second one exits at once."""
    try:
        with worker_lock():
            pass
    except Timeout:
        return
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    with (home() / "worker.log").open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            env={**os.environ, "SDA_LAB_HOME": str(home())},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **detached,
        )


def foresee(spec: RunSpec, dataset: Dataset) -> tuple[float, tuple[str, ...]]:
    """Seconds, and notes on what will be trained. Raises a LabError if the run is impossible."""
    study = Study(Setting(spec, dataset, spec.device))
    backbone = study.setting.plans.training.backbone
    notes = [*study.notes, *([backbone.download_note] if backbone and not backbone.is_here else [])]
    # Only the worker, which has loaded torch, knows what "auto" comes to.
    if spec.device == "auto" and spec.methods and plans_for(spec, dataset, "cuda") != study.setting.plans:
        notes.append("On a CUDA graphics card, it is fine-tuned instead.")
    return study.estimate(trials.speeds(spec.machine)), tuple(notes)


def submit(spec: RunSpec) -> str:
    run_id = store.new_id()
    store.add(run_id, _title(spec), spec, "queued")
    ensure_worker()
    return run_id


def submit_once(spec: RunSpec) -> str:
    """Everyone who asks for the same run on built-in data gets the one run. Other data may have changed."""
    with FileLock(home("locks") / "submit.lock"):
        return (store.find(spec) if family(spec.data) in BENCHMARKS else None) or submit(spec)


def resubmit(run_id: str) -> None:
    store.move(run_id, store.RESUMABLE, "queued")
    ensure_worker()


def run_here(spec: RunSpec, on_report: Callable[[Report], None] = lambda _: None) -> store.Run:
    title, run_id = _title(spec), store.new_id()
    from ..training import devices  # torch loads only once the spec has passed its checks

    if not spec.scheduler:
        devices.resolve(spec.device)
    with store.lock(run_id, HAND_OVER_SECONDS):
        store.add(run_id, title, spec, "running")
        return _finish(run_id, on_report)


def resume_here(run_id: str, on_report: Callable[[Report], None] = lambda _: None) -> store.Run:
    run = store.get(run_id)
    if run.status == "finished":
        return run
    if run.status != "running":
        with suppress(Timeout), store.lock(run_id, HAND_OVER_SECONDS):
            if store.move(run_id, ["queued", *store.RESUMABLE], "running"):
                return _finish(run_id, on_report)
    raise LabError(f"Run {run_id} is being carried out by another process.")


def _finish(run_id: str, on_report: Callable[[Report], None]) -> store.Run:
    from .executor import carry_out

    carry_out(run_id, on_report)
    run = store.get(run_id)
    if run.status != "finished":
        raise LabError(
            run.error or f"Run {run_id} was cancelled. `sda-lab runs resume {run_id}` continues it."
        )
    return run


def _title(spec: RunSpec) -> str:
    dataset = open_dataset(spec.data, spec.seed)
    first, *others = Setting(spec, dataset, spec.device).held_outs  # which refuses an impossible run
    if others:
        return f"{dataset.title}, each domain held out in turn"
    if first == dataset.test_domain is not None:
        return dataset.title
    return f"{dataset.title}, " + (
        f"{dataset.domain_title(first)} held out" if first else "all training domains"
    )
