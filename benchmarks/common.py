"""What the benchmarks share."""

import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from os import cpu_count, environ
from typing import NamedTuple

import psutil
from tabulate import tabulate


def hardware() -> str:
    import torch

    processor = f"{platform.machine()} with {torch.backends.cpu.get_cpu_capability()}"
    software = f"{platform.system()}, Python {platform.python_version()}, torch {torch.__version__}"
    return f"{cpu_count()} cores, {processor}, {software}"


class Figure(NamedTuple):
    name: str
    ratio: float
    target: str = ""
    detail: str = ""


def show(figures: Iterable[Figure]) -> None:
    print(hardware())
    print(tabulate(figures, ["measure", "ratio", "target", "from"], floatfmt=",.2f"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    output: str


def measure_command(*arguments: str) -> Measured:
    """Runs `sda-lab` as a whole process, with nothing cached."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = psutil.Popen(
            [sys.executable, "-m", "sda_lab.core.cli", *arguments],
            env={**environ, "SDA_LAB_HOME": home},
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        peak = used = 0
        while process.poll() is None:
            peak, used = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(f"sda-lab {' '.join(arguments)} failed.")
        output.seek(0)
        return Measured(seconds, used, peak, output.read())
