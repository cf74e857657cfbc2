"""Checks a GPU's results against the CPU's, and times it against a DataLoader loop on the same card."""

import argparse
import os
import sys
import tempfile
import time
from unittest.mock import patch

import torch

from benchmarks import paper_protocol
from benchmarks.common import Figure, show
from sda_lab import LabError, compare, select
from sda_lab.core.augment.apply import apply, draw
from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.training import devices

# Half a level of an 8-bit image.
PIXEL_TOLERANCE = 0.002
# A GPU rounds differently and draws an epoch at a time, so its training is as another seed's.
ACCURACY_TOLERANCE = 0.04


def kernel_differences(device: str) -> dict[str, float]:
    generator = torch.Generator().manual_seed(0)
    pixels = torch.randint(256, (32, 3, 48, 60), generator=generator, dtype=torch.uint8)
    draws = {name: draw(Recipe.parse(name), pixels.shape, generator) for name in CATALOGUE}
    return {
        name: float((apply(pixels.to(device), drawn).cpu() - apply(pixels, drawn)).abs().max())
        for name, drawn in draws.items()
    }


def quick_run(device: str) -> tuple[list[str], dict[str, float]]:
    """What is selected, and every accuracy."""
    settings = {"hold_out": 0, "rule": "paper", "device": device}
    selection, comparison = select("rotated-mnist", **settings), compare("rotated-mnist", **settings)
    accuracies = {one["name"]: one["domain_accuracy"] for one in selection["candidates"]}
    return selection["selected"], accuracies | {
        one["method"]: one["accuracy"] for one in comparison["results"]
    }


def disagreements(device: str) -> list[str]:
    found = [
        f"{name} differs by {difference:.4f}"
        for name, difference in kernel_differences(device).items()
        if not difference <= PIXEL_TOLERANCE
    ]
    (selected, accuracies), (expected, on_cpu) = quick_run(device), quick_run("cpu")
    found += [f"selected {selected}, and the CPU {expected}"] * (selected != expected)
    return found + [
        f"{name} scores {accuracies[name]:.1%}, and {accuracy:.1%} on the CPU"
        for name, accuracy in on_cpu.items()
        if abs(accuracies[name] - accuracy) > ACCURACY_TOLERANCE
    ]


def figures(device: str = "cuda") -> list[Figure]:
    """Exits if the device's results are wrong: its speed would then mean nothing."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SDA_LAB_HOME=home):
        if wrong := disagreements(devices.resolve(device)):
            sys.exit("\n".join([f"{device} disagrees with the CPU:", *wrong]))
        began = time.perf_counter()
        selected = select("rotated-mnist", hold_out=0, rule="paper", effort="paper", device=device)[
            "selected"
        ]
        ours = time.perf_counter() - began
    theirs = paper_protocol.epochs(device).whole_selection
    name = f"paper-effort selection on the {devices.describe(device)}, which agrees with the CPU"
    detail = f"{ours:.0f} s to select {', '.join(selected)}; the DataLoader loop {theirs:.0f} s, scaled up"
    return [Figure(name, theirs / ours, "at least 20", detail)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "mps"], default="cuda")
    try:
        show(figures(parser.parse_args().device))
    except LabError as error:
        sys.exit(str(error))
