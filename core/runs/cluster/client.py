"""Hands trials to a Dask scheduler, supplies its workers, and brings back their news."""

import queue
import secrets
import time
from collections import deque
from collections.abc import Generator, Hashable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress

from distributed import Client, Future, KilledWorker

from ... import hosting
from ...data.images import Dataset
from ...errors import LabError
from ...training.pretrained import ALEXNET, Unavailable
from ...trials.trial import Hooks, Stack, Underway
from ...words import counted, listing
from ..machines import NEWS_EVERY_SECONDS, Finished
from . import parcels, remote

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
# Once a run is under way, a batch system gets this long to replace the last worker.
NEXT_WORKER_SECONDS = 600
# A few tasks are handed over early, so that no worker waits and trials still end in about their order.
TASKS_PER_THREAD = 2

# A job is the stacks that one Dask task carries out.
Job = list[Stack]


class Cluster:
    def __init__(self, address: str, device: str):
        try:
            self._client = Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            # Whoever knows the address can run code, and a class sees a run's error.
            where = "" if hosting.limits() else f" at {address}"
            raise LabError(
                f"Cannot reach a Dask scheduler{where}. Check that it is running, and that this is the "
                "address that it printed."
            ) from error
        self._inbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        # Each worker that has been checked has a best device, that device's name, and notes on any other.
        self._workers: dict[str, tuple[str, str, tuple[str, ...]]] = {}
        self._requested = device
        self._last_had_workers = time.monotonic()
        try:
            with self._connected():
                self._client.subscribe_topic(remote.TOPIC, lambda event: self._inbox.put(event[1]))
                while not self._threads(FIRST_WORKER_SECONDS) or not self._workers:
                    time.sleep(NEWS_EVERY_SECONDS)
            self.device, self.title, self.notes = self._agree_on(device)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def perform(self, stacks: list[Stack], dataset: Dataset, hooks: Hooks) -> Generator[Finished]:
        data = parcels.of_dataset(dataset)
        models = {}
        # A worker tries by itself to get what is not to be had here, and AlexNet, which lies in no folder.
        for backbone in {one for stack in stacks for one in stack[0].backbones if one.source != ALEXNET}:
            with suppress(Unavailable):
                models[backbone] = parcels.of_backbone(backbone)
        waiting = deque(_jobs(stacks))
        running: dict[str, tuple[Future, Job]] = {}
        try:
            with self._connected():
                while waiting or running:
                    threads = self._threads(NEXT_WORKER_SECONDS)
                    while waiting and len(running) < TASKS_PER_THREAD * threads:
                        key, job = f"trials-{secrets.token_hex(8)}", waiting.popleft()
                        names = {one: models[one].name for one in job[0][0].backbones if one in models}
                        future = self._client.submit(
                            remote.work, key, job, data.name, [*names.items()], key=key
                        )
                        future.add_done_callback(lambda _: self._inbox.put(None))
                        running[key] = future, job
                    if self._pass_on_news(running, hooks):
                        for parcel in (data, *models.values()):
                            yield from self._supply(parcel)
                    for key in [key for key, (future, _) in running.items() if future.done()]:
                        yield _collect(*running.pop(key), hooks, min(threads, len(stacks)) or 1)
                    yield {}
        finally:
            for future, _ in running.values():
                future.release()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, CancelledError) as error:
            raise LabError("The Dask scheduler was lost. Start it again.") from error

    def _threads(self, patience: float) -> int:
        """How many tasks the cluster can run at once."""
        threads = self._client.nthreads()
        if unchecked := [worker for worker in threads if worker not in self._workers]:
            self._check(unchecked)
        if threads:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > patience:
            raise LabError("The scheduler has no workers. Start some with `dask worker`.")
        return sum(threads.values())

    def _check(self, workers: list[str]) -> None:
        answers = self._client.run(remote.introduce, self._requested, workers=workers, on_error="return")
        for worker, answer in answers.items():
            if _is_gone(answer):
                continue
            if isinstance(answer, Exception) or answer[0] != remote.edition():
                found = answer if isinstance(answer, Exception) else f"it has {answer[0]}"
                raise LabError(f"A worker needs SDA Lab {remote.edition()}, as here: {found}.")
            self._workers[worker] = answer[1:]

    def _agree_on(self, requested: str) -> tuple[str, str, tuple[str, ...]]:
        """All workers use one kind of device, so that a result does not depend on who made it."""
        best, names, notes = (sorted(set(column)) for column in zip(*self._workers.values(), strict=True))
        failures = tuple(note for own in notes for note in own)
        device = (best[0] if len(best) == 1 else "cpu") if requested == "auto" else requested
        if device != "cpu" and best != [device]:
            raise LabError(
                " ".join([f"Not every worker has the device {device}.", *failures, "Choose auto or cpu."])
            )
        kind = "CPU" if device == "cpu" else listing(names)
        return device, f"cluster ({counted(len(self._workers), 'worker')}, {kind})", failures

    def _pass_on_news(self, running: dict[str, tuple[Future, Job]], hooks: Hooks) -> bool:
        """Waits briefly for news, and says whether a worker asks for files."""
        messages, is_asked = [], False
        with suppress(queue.Empty):
            messages.append(self._inbox.get(timeout=NEWS_EVERY_SECONDS))
            while True:
                messages.append(self._inbox.get_nowait())
        for news in map(remote.News.from_json, filter(None, messages)):
            if news.task not in running:  # This news is of another run, or comes too late.
                continue
            if not news.trials:
                is_asked = True
            else:
                trials = (trial for stack in running[news.task][1] for trial in stack)
                stack = tuple(trial for trial in trials if trial.digest() in news.trials)
                so_far = stack[0].result_type.from_json(news.so_far) if news.so_far else None
                hooks.watch(stack, Underway(news.share_done, so_far))
        return is_asked

    def _supply(self, parcel: parcels.Parcel) -> Iterator[Finished]:
        """Sends a parcel to the workers that lack it, and yields between pieces so that a cancel is seen."""
        answers = self._client.run(remote.has, parcel.name, on_error="ignore")
        lacking = [worker for worker, has_it in answers.items() if not has_it]
        for piece in parcel.pieces() if lacking else ():
            answers = self._client.run(
                remote.receive, parcel.name, *piece, workers=lacking, on_error="return"
            )
            for worker, answer in answers.items():
                if answer is not None and not _is_gone(answer):
                    raise LabError(f"The worker {worker} cannot store the data: {answer}.")
            if not (lacking := [worker for worker, answer in answers.items() if answer is None]):
                return
            yield {}


def _is_gone(answer: object) -> bool:
    """Dask's broken connections are OSErrors with no number, unlike a full disk's."""
    return isinstance(answer, OSError) and (answer.errno is None or isinstance(answer, ConnectionError))


def _jobs(stacks: list[Stack]) -> list[Job]:
    """A frozen backbone's features stay with the worker that made them, so all their users go there."""
    jobs: dict[Hashable, Job] = {}
    for stack in stacks:
        cache_key = stack[0].cache_key
        jobs.setdefault(stack if cache_key is None else (cache_key, stack[0].backbones), []).append(stack)
    return list(jobs.values())


def _collect(future: Future, job: Job, hooks: Hooks, at_once: int) -> Finished:
    if isinstance(error := future.exception(), KilledWorker):
        raise LabError("Several workers died on one trial. They may lack memory: see their logs.") from error
    if error and not isinstance(error, LabError):
        raise LabError(f"A worker failed with {type(error).__name__}: {error}") from error
    outcome: remote.Outcome = future.result()
    for key, content in outcome.models.items():
        hooks.keep(key, content)
    for work, seconds in outcome.timings:
        hooks.timed(work, seconds / at_once)
    return dict(zip((trial for stack in job for trial in stack), outcome.results, strict=True))
