"""A hundred visitors on a shared server move sliders, vote and start one lesson, while a run trains.

They go through the same pages at the same time, as a class does. Each drags to values of their own, and
pauses for one to three seconds after each answer. The host presents a lesson, with its live tally,
until all have voted. The server has just started.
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
from sda_lab.core import hosting
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import launch, owners, store
from sda_lab.core.words import counted
from sda_lab.pages.server.access import HOST_COOKIE
from tests.browser.harness import Server
from tests.browser.visitor import Visitor

SLIDERS = {"simulator": "Augmentation range", "augmentations": "Range"}
MOVES, PAUSE_SECONDS = 5, (1, 3)
LESSON = "lesson=letting-sda-choose"
PRESENTED = "cows-and-camels"


async def attend(visitor, rng, seconds, all_have_started):
    async def act(name, action):
        await asyncio.sleep(rng.uniform(*PAUSE_SECONDS))
        seconds[name].append(await action)

    await visitor.arrive()
    await act("open a page", visitor.open(""))
    for page, label in SLIDERS.items():
        await act("open a page", visitor.open(page))
        for _ in range(MOVES):
            slider, _ = visitor.find("slider", label)
            steps = rng.sample(range(round((slider.max - slider.min) / slider.step) + 1), len(slider.default))
            values = [round(slider.min + step * slider.step, 6) for step in sorted(steps)]
            move = visitor.set("slider", label, double_array_value={"data": values})
            await act(f"move a slider on /{page}", move)
    await act("open a page", visitor.open("lessons", "vote=1"))
    await act("vote", visitor.set("button", rng.choice(["Yes", "No"]), trigger_value=True))
    assert visitor.reads("Your vote is in"), visitor.errors
    seconds["(polls for the teacher’s answer)"] += await visitor.watch(until="You predicted")
    await act("open a page", visitor.open("lessons", LESSON))
    choice = rng.choice(visitor.find("radio", "")[0].options)
    await act("start the lesson", visitor.set("radio", "", string_value=choice))
    await act("start the lesson", visitor.set("button", "Find out", trigger_value=True))
    all_have_started()
    seconds["(charts that refresh by themselves)"] += await visitor.watch()
    assert visitor.reads("As you predicted") or visitor.reads("It came out otherwise"), visitor.errors
    await visitor.leave()


async def present(teacher, count):
    """The answer is revealed once the tally has a vote from everyone."""
    await teacher.watch(until=f">{counted(count, 'vote')}<")
    await teacher.set("button", "Reveal", trigger_value=True)
    await teacher.watch()


def processor_seconds(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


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

    teacher = Visitor(server.url)
    await teacher.arrive(f"{HOST_COOKIE}={hosting.host_key()}")
    await teacher.open("lessons", f"lesson={PRESENTED}&present=1")
    presenting = asyncio.create_task(present(teacher, count))
    everyone = asyncio.gather(
        *(attend(one, random.Random(place), seconds, has_started) for place, one in enumerate(visitors))
    )
    peak = 0
    while not everyone.done():
        peak = max(peak, memory())
        await asyncio.wait([everyone], timeout=0.5)
    everyone.result()
    presenting.cancel()
    await teacher.leave()
    return seconds, peak, [error for one in (*visitors, teacher) for error in one.errors]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100)
    count = parser.parse_args().visitors
    with tempfile.TemporaryDirectory() as home, Server(Path(home), "--shared") as server:
        os.environ["SDA_LAB_HOME"] = home
        hosting.share(hosting.Limits())  # The worker then starts as this server would start it.
        long_run = launch.submit(make_spec("rotated-mnist", effort="paper", rule="paper"))
        try:
            while not store.get(long_run).report:
                time.sleep(0.2)
            before = processor_seconds(server)
            seconds, peak, errors = asyncio.run(lesson(server, count, long_run))
            used = processor_seconds(server) - before
            lessons = len(store.newest_first()) - 1
        finally:
            server.orphans += psutil.Process().children()
    seconds["all interactions"] = [one for name, some in seconds.items() if name[0] != "(" for one in some]
    rows = [(name, len(some), *np.percentile(some, [50, 95, 100])) for name, some in seconds.items()]
    print(hardware())
    print(tabulate(rows, [f"{count} visitors", "count", "median s", "95% s", "slowest s"], floatfmt=".2f"))
    print(f"within 2 s: {np.mean(np.array(seconds['all interactions']) <= 2):.1%} (target: 95%)")
    print(f"the server’s processor time for each visitor, polls included: {used / count:.2f} s")
    print(f"peak memory of the server and the worker: {peak / 1e9:.2f} GB (target: under 4)")
    print(f"runs computed for the lesson: {lessons}; errors: {len(errors)}", *set(errors), sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
