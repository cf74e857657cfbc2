"""Trials on this computer, in threads."""

import threading
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import replace

from ..data.images import Dataset
from ..training import device_trial, devices
from ..trials.stacks import perform_stack
from ..trials.trial import Hooks, Stack, Underway
from .machines import NEWS_EVERY_SECONDS, Finished, Stopped


class ThisComputer:
    def __init__(self, device: str):
        self.device, self.notes = device_trial.choose(device)
        self.title = devices.describe(self.device)

    def close(self) -> None:
        """There is nothing to close, because each stage has threads of its own."""

    def perform(self, stacks: list[Stack], dataset: Dataset, hooks: Hooks) -> Generator[Finished]:
        stopping = threading.Event()

        def watch(stack: Stack, underway: Underway) -> None:
            if stopping.is_set():
                raise Stopped
            hooks.watch(stack, underway)

        takes_one_core = all(stack[0].takes_one_core for stack in stacks)
        with devices.lanes(self.device, takes_one_core) as (pool, lanes):
            at_once = min(lanes, len(stacks))
            own = replace(
                hooks, watch=watch, timed=lambda work, seconds: hooks.timed(work, seconds / at_once)
            )
            pending = {pool.submit(perform_stack, stack, dataset, own): stack for stack in stacks}
            try:
                while pending:
                    for future in wait(pending, NEWS_EVERY_SECONDS, FIRST_COMPLETED).done:
                        yield dict(zip(pending.pop(future), future.result(), strict=True))
                    yield {}
            finally:
                stopping.set()
                pool.shutdown(cancel_futures=True)
