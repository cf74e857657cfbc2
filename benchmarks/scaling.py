"""What ten times the images or the candidates cost. Start-up is left out, as it would hide growth."""

import os
import tempfile
import time
from typing import Any
from unittest.mock import patch

from benchmarks.common import Figure, show
from sda_lab import select

TARGET = "at most 12"


def seconds(data: str, **options: Any) -> float:
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SDA_LAB_HOME=home):
        began = time.perf_counter()
        select(data, device="cpu", **options)
        return time.perf_counter() - began


def candidates(count: int) -> list[str]:
    """Four kinds, at ever gentler probabilities."""
    kinds = ("rotation", "translate", "brightness", "vflip")
    return [f"{kind}@{1 - step / 20:g}" for step in range(count // len(kinds)) for kind in kinds]


def figures() -> list[Figure]:
    found = []
    for data in ("colored-mnist", "rotated-mnist"):  # to build them, and warm up
        seconds(data, candidates="hflip", rule="paper", seeds=1)
    for rule in ("guarded", "paper"):
        few, many = (seconds("colored-mnist", rule=rule, images_per_domain=count) for count in (2000, 20_000))
        found.append(
            Figure(f"10 times the images, {rule} rule", many / few, TARGET, f"{many:.1f} s; {few:.1f} s")
        )
        few, many = (seconds("rotated-mnist", rule=rule, candidates=candidates(count)) for count in (8, 80))
        found.append(
            Figure(f"10 times the candidates, {rule} rule", many / few, TARGET, f"{many:.1f} s; {few:.1f} s")
        )
    return found


if __name__ == "__main__":
    show(figures())
