"""Starts runs: through the queue and its worker, or here in the calling process."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

from filelock import FileLock, Timeout

from .. import hosting
from ..data.catalogue import BENCHMARKS, family, open_dataset
from ..data.images import Dataset
from ..errors import LabError
from ..experiments.context import RunContext
from ..experiments.schedule import Schedule
from ..experiments.spec import RunSpec
from ..paths import home
from ..results.report import Report
from ..results.reporter import Reporter
from ..review.answers import Answers
from . import admission, finished_trials, owners, reviews, store
from .worker_process import cannot_load, ensure_worker

# A cancelled run may take this long to let go of its lock.
HAND_OVER_SECONDS = 60

_SUBMITTING = threading.Lock()


def foresee(spec: RunSpec, dataset: Dataset) -> tuple[float, tuple[str, ...]]:
    """Gives the run's seconds, and notes on what it will train. Raises a LabError if it is impossible."""
    context = RunContext(spec, dataset, spec.device)
    reporter = Reporter(Schedule(context))
    backbones = dict.fromkeys(plan.backbone for plan in context.plans.members if plan.backbone)
    notes = [*reporter.notes, *(backbone.download_note for backbone in backbones if not backbone.is_here)]
    # Only the worker, which has loaded torch, knows what "auto" comes to.
    if spec.device == "auto" and spec.methods and RunContext(spec, dataset, "cuda").plans != context.plans:
        notes.append("On a CUDA graphics card, the pretrained model is fine-tuned instead.")
    seconds = reporter.estimate(finished_trials.speeds(spec.machine))
    try:
        admission.check_run(spec, seconds)
    except LabError:
        # Joining an identical run costs nothing more, so no limit applies to that.
        if not _identical_run(spec):
            raise
    return seconds, tuple(notes)


def _identical_run(spec: RunSpec) -> str | None:
    """A finished run is reused only on a benchmark, because other data may have changed since."""
    if family(spec.data) in BENCHMARKS:
        return store.find(spec)
    own = store.my_run_of(spec)
    return own.id if own and own.status in store.ACTIVE else None


def submit(spec: RunSpec, *, reuse: bool = False) -> str:
    """With `reuse`, and for every visitor, all who ask for the same run on built-in data get the one run."""
    seconds = _admitted_seconds(spec)
    with _submitting():
        same = _identical_run(spec) if reuse or hosting.visitor() != hosting.HOST else None
        if not same or (store.get(same).status in store.ACTIVE and not owners.is_mine(same)):
            admission.check_room()
        return _join_or_add(same, spec, seconds)


def _admitted_seconds(spec: RunSpec) -> float:
    return foresee(spec, open_dataset(spec.data, spec.seed))[0]


def _join_or_add(run_id: str | None, spec: RunSpec, seconds: float) -> str:
    if run_id:
        owners.join(run_id)
    else:
        store.add(run_id := store.new_id(), _title(spec), spec, "queued", seconds)
    return run_id


def submit_job(specs: Collection[RunSpec]) -> None:
    """Starts or resumes all of these runs, or none. Together they count once against a visitor's limit."""
    wanted = [spec for spec in specs if not (run := store.my_run_of(spec)) or run.status in store.RESUMABLE]
    seconds = {spec: _admitted_seconds(spec) for spec in wanted}
    with _submitting():
        begun = {spec: run for spec in specs if (run := store.my_run_of(spec))}
        job = [run.id for run in begun.values()]
        # The rest of a job that is under way needs no further room.
        if not any(run.status in store.ACTIVE for run in begun.values()):
            admission.check_room()
        for spec in wanted:
            if spec in begun:
                store.requeue(begun[spec].id)
            else:
                same = _identical_run(spec) if hosting.visitor() != hosting.HOST else None
                job.append(_join_or_add(same, spec, seconds[spec]))
        owners.make_one_job(job)


def resubmit(run_id: str) -> None:
    owners.check_mine(run_id)
    spec = store.get(run_id).spec
    spec.check_runnable()
    # The limits are checked again, because they may be lower than when the run was started.
    if hosting.visitors_limits():
        _admitted_seconds(spec)
    with _submitting():
        if store.get(run_id).status in store.RESUMABLE:  # Another owner may have been quicker.
            admission.check_room()
            store.requeue(run_id)


@contextmanager
def _submitting() -> Iterator[None]:
    """Changes to the queue are made one at a time, and a worker then sees to them."""
    # A server's threads queue for the thread lock, where they could only poll for the file lock.
    with _SUBMITTING, FileLock(home("locks") / "submit.lock"):
        yield
    ensure_worker()


def run_here(
    spec: RunSpec, on_report: Callable[[Report], None] = lambda _: None, answers: Answers | None = None
) -> store.Run:
    title, run_id = _title(spec), store.new_id()
    _load_torch()  # Torch loads only once the spec has passed its checks.
    from ..training import devices

    if not spec.scheduler:
        devices.resolve(spec.device)
    with store.lock(run_id, HAND_OVER_SECONDS):
        reviews.begin(run_id, answers)
        store.add(run_id, title, spec, "running")
        return _finish(run_id, on_report)


def resume_here(run_id: str, on_report: Callable[[Report], None] = lambda _: None) -> store.Run:
    run = store.get(run_id)
    if run.status == "finished":
        return run
    run.spec.check_runnable()
    _load_torch()
    if run.status != "running":
        with suppress(Timeout), store.lock(run_id, HAND_OVER_SECONDS):
            if store.move(run_id, ["queued", *store.RESUMABLE], "running"):
                return _finish(run_id, on_report)
    raise LabError(f"Run {run_id} is being carried out by another process.")


def _load_torch() -> None:
    try:
        import_module("torch")
    except (ImportError, OSError) as error:  # On Windows, a library that does not load is an OSError.
        raise LabError(cannot_load(f"{type(error).__name__}: {error}")) from error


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
    context = RunContext(spec, dataset, spec.device)
    if context.site:
        return f"{context.site.title}, labelled from {dataset.title}"
    first, *others = context.held_outs
    if others:
        return f"{dataset.title}, each site left out in turn"
    if first is None:
        return f"{dataset.title}, all training sites"
    if first == dataset.test_domain:
        return dataset.title
    return f"{dataset.title}, {dataset.domain_title(first)} left out"
