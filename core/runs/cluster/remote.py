"""What runs on a Dask worker. The scheduler imports this too, so torch loads only inside the functions."""

import time
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from distributed import Reschedule, Worker, get_worker

from ...training.plan import ENGINE
from ...training.pretrained import COPIES, Pretrained
from ...trials.cost import Work
from ...trials.trial import Hooks, Result, Stack, Underway
from ...value import Value
from ..machines import NEWS_EVERY_SECONDS
from . import parcels

TOPIC = "sda-lab"


class News(Value):
    """How far some of a task's trials have come. News of no trials asks for files."""

    task: str
    trials: tuple[str, ...] = ()
    share_done: float = 0
    # The result so far travels as JSON, because only its trial knows its type.
    so_far: str = ""


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    models: dict[str, bytes] = field(default_factory=dict)
    timings: list[tuple[Work, float]] = field(default_factory=list)


def edition() -> str:
    return f"{version('sda-lab')} (engine {ENGINE})"


def introduce(requested: str) -> tuple[str, str, str, tuple[str, ...]]:
    """Gives the worker's edition, its best device, that device's name, and why it passed over any better."""
    from ...training import device_trial, devices

    device, notes = device_trial.choose("cpu" if requested == "cpu" else "auto")
    return edition(), device, devices.describe(device), notes


def has(parcel: str, dask_worker: Worker) -> bool:
    return (_folder(dask_worker, parcel) / parcels.SEAL).exists()


def receive(parcel: str, file: str, offset: int, content: bytes, dask_worker: Worker) -> None:
    path = _folder(dask_worker, parcel) / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    # The file is never truncated, because another run may be sending the same bytes.
    with path.open("r+b") as target:
        target.seek(offset)
        target.write(content)


def work(key: str, stacks: list[Stack], data: str, backbones: list[tuple[Pretrained, str]]) -> Outcome:
    """Carries out the stacks. It first asks for any parcel of data or of a backbone that it lacks."""
    from ...training import devices
    from ...trials.stacks import perform_stack

    worker, outcome, next_news = get_worker(), Outcome(), 0.0

    def tell(stack: Stack = (), underway: Underway | None = None) -> None:
        nonlocal next_news
        # Dask cannot interrupt a thread. It marks the task when its client cancels it, or has gone.
        if worker.state.tasks[key].state == "cancelled":
            raise Reschedule
        if time.monotonic() >= next_news:
            next_news = time.monotonic() + NEWS_EVERY_SECONDS
            news = News(task=key)
            if underway:
                so_far = underway.so_far.model_dump_json() if underway.so_far else ""
                trials = [trial.digest() for trial in stack]
                news = news.but(trials=trials, share_done=underway.share_done, so_far=so_far)
            worker.log_event(TOPIC, news.model_dump_json())

    while not all(has(parcel, worker) for parcel in (data, *dict(backbones).values())):
        tell()
        time.sleep(0.05)
    first = stacks[0][0]
    COPIES.update({backbone: _folder(worker, parcel) for backbone, parcel in backbones})
    dataset = parcels.open_dataset(_folder(worker, data))
    hooks = Hooks(tell, lambda *timing: outcome.timings.append(timing), outcome.models.__setitem__)
    devices.prepare_thread(first.device, first.takes_one_core)
    for stack in stacks:
        outcome.results += perform_stack(stack, dataset, hooks)
    return outcome


def _folder(worker: Worker, parcel: str) -> Path:
    return Path(worker.local_directory, "sda-lab", parcel)
