"""Thirty visitors on one shared server move sliders and start the same lesson, while a run trains.

They go through the same pages at the same time, as a class does. Each drags to values of their own, and
pauses for one to three seconds after each answer. The server has just started.
"""

import argparse
import asyncio
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from tabulate import tabulate

from benchmarks.common import hardware
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import launch, owners, store
from tests.browser.harness import Server
from tests.browser.visitor import Visitor

SLIDERS = {"": "Try it", "simulator": "Augmentation range", "augmentations": "Range"}
MOVES, PAUSE_SECONDS = 5, (1, 3)
LESSON = "lesson=letting-sda-choose"


async def attend(visitor, rng, seconds, all_have_started):
    async def act(name, action):
        await asyncio.sleep(rng.uniform(*PAUSE_SECONDS))
        seconds[name].append(await action)

    await visitor.arrive()
    for page, label in SLIDERS.items():
        await act("open a page", visitor.open(page))
        for _ in range(MOVES):
            slider, _ = visitor.find("slider", label)
            steps = rng.sample(range(round((slider.max - slider.min) / slider.step) + 1), len(slider.default))
            values = [round(slider.min + step * slider.step, 6) for step in sorted(steps)]
            move = visitor.set("slider", label, double_array_value={"data": values})
            await act(f"move a slider on /{page}", move)
    await act("open a page", visitor.open("lessons", LESSON))
    choice = rng.choice(visitor.find("radio", "")[0].options)
    await act("start the lesson", visitor.set("radio", "", string_value=choice))
    await act("start the lesson", visitor.set("button", "Find out", trigger_value=True))
    all_have_started()
    seconds["(charts that refresh by themselves)"] += await visitor.watch()
    assert visitor.reads("As you predicted") or visitor.reads("It came out otherwise"), visitor.errors
    await visitor.leave()


def memory():
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


async def lesson(server, count, long_run):
    seconds, visitors, started = defaultdict(list), [Visitor(server.url) for _ in range(count)], []

    def has_started():
        started.append(True)
        if len(started) == count:
            assert store.get(long_run).status == "running"
            owners.cancel(long_run)  # the lesson's run takes its place

    everyone = asyncio.gather(
        *(attend(one, random.Random(place), seconds, has_started) for place, one in enumerate(visitors))
    )
    peak = 0
    while not everyone.done():
        peak = max(peak, memory())
        await asyncio.wait([everyone], timeout=0.5)
    everyone.result()
    return seconds, peak, [error for one in visitors for error in one.errors]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    count = parser.parse_args().visitors
    with tempfile.TemporaryDirectory() as home, Server(Path(home), "--shared") as server:
        os.environ["SDA_LAB_HOME"] = home
        long_run = launch.submit(make_spec("rotated-mnist", effort="paper", rule="paper"))
        try:
            while not store.get(long_run).report:
                time.sleep(0.2)
            seconds, peak, errors = asyncio.run(lesson(server, count, long_run))
            lessons = len(store.newest_first()) - 1
        finally:
            server.orphans += psutil.Process().children()
    seconds["all interactions"] = [one for name, some in seconds.items() if name[0] != "(" for one in some]
    rows = [(name, len(some), *np.percentile(some, [50, 95, 100])) for name, some in seconds.items()]
    print(hardware())
    print(tabulate(rows, [f"{count} visitors", "count", "median s", "95% s", "slowest s"], floatfmt=".2f"))
    print(f"within 2 s: {np.mean(np.array(seconds['all interactions']) <= 2):.1%} (target: 95%)")
    print(f"peak memory of the server and the worker: {peak / 1e9:.2f} GB (target: under 4)")
    print(f"runs computed for the lesson: {lessons}; errors: {len(errors)}", *set(errors), sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
