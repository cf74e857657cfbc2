"""Selection on Rotated MNIST against the paper's protocol: at `quick`, and doing the very same work."""

import json
import time

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import paper_protocol
from benchmarks.common import Figure, measure_command, show
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.mnist import rotated_mnist
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.spec import RunSpec
from sda_lab.core.runs.local import ThisComputer
from sda_lab.core.training.devices import has_fast_bfloat16
from sda_lab.core.trials import stacks
from sda_lab.core.trials.probe import Probe
from sda_lab.core.trials.trial import Hooks

SEEDS, EPOCHS = 2, 2
CPU = torch.device("cpu")


def our_epochs_seconds() -> float:
    """One epoch and one validation under each candidate, with none skipped."""
    context = RunContext(RunSpec(data="rotated-mnist", effort="paper", rule="paper"), rotated_mnist(0), "cpu")
    plan = context.plans.selection.but(epochs=EPOCHS)
    trials = [
        context.setup(None).trial(
            Probe, recipe=Recipe.parse(name), repeat=repeat, plan=plan, domains=paper_protocol.DOMAINS
        )
        for repeat in range(SEEDS)
        for name in paper_protocol.CANDIDATES
    ]
    for some in (trials[:2], trials):  # the first to warm up
        began = time.perf_counter()
        list(ThisComputer("cpu").perform(stacks.of(some), context.dataset, Hooks()))
    return (time.perf_counter() - began) / (SEEDS * EPOCHS)


def operations_in_those_epochs() -> float:
    network, image = paper_protocol.authors_network(), torch.zeros(1, 1, 28, 28)
    with FlopCounterMode(display=False) as counter:
        output = network(image).sum()
        scoring = counter.get_total_flops()
        output.backward()
    train, validation = map(len, paper_protocol.parts())
    trained = train - train % paper_protocol.BATCH_SIZE
    return (trained * counter.get_total_flops() + validation * scoring) * len(paper_protocol.CANDIDATES)


def matrix_product_rate() -> float:
    """Operations a second, on all cores, at the precision that training uses."""
    side, best = 2048, float("inf")
    matrix = torch.rand(side, side, dtype=torch.bfloat16 if has_fast_bfloat16(CPU) else torch.float32)
    for _ in range(10):
        began = time.perf_counter()
        matrix @ matrix
        best = min(best, time.perf_counter() - began)
    return 2 * side**3 / best


def figures() -> list[Figure]:
    quick = measure_command(
        "select", "rotated-mnist", "--hold-out", "0", "--rule", "paper", "--device", "cpu", "--json"
    )
    selected = ", ".join(json.loads(quick.output)["selected"])
    theirs, ours = paper_protocol.epochs(), our_epochs_seconds()
    same_passes = theirs.training + theirs.validation
    rate, peak = operations_in_those_epochs() / ours, matrix_product_rate()
    return [
        Figure(
            "quick selection against the paper's protocol",
            theirs.whole_selection / quick.seconds,
            "at least 1,500",
            f"{quick.seconds:.1f} s and {quick.peak_bytes / 1e9:.2f} GB to select {selected}; "
            f"{theirs.whole_selection / 60:.0f} min, scaled up",
        ),
        Figure(
            "the same work against Pillow and a DataLoader",
            same_passes / ours,
            "at least 2",
            f"{ours:.1f} s for 11 epochs; {same_passes:.1f} s",
        ),
        Figure("... if that also scores its training images", sum(theirs) / ours, "", f"{sum(theirs):.1f} s"),
        Figure(
            "share of the matrix-product rate",
            rate / peak,
            "",
            f"{rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s",
        ),
    ]


if __name__ == "__main__":
    show(figures())
