"""Our thin optimisers against torch's classes: the first use in a process, and each step after that."""

import subprocess
import sys

from benchmarks.common import Figure, show

JOB = """
import time, torch
from sda_lab.core.training import optimisers, scratch
torch.set_num_threads(1)
network, images = scratch.mlp(1, 28, 4), torch.rand(128, 1, 28, 28)
network(images).sum().backward()
began = time.process_time()
{}
step()
first = time.process_time()
for _ in range(2000):
    step()
print(first - began, (time.process_time() - first) / 2000)
"""
OURS = "ours = optimisers.AdamW(network.parameters()); step = lambda: ours.step(1e-3)"
THEIRS = "step = torch.optim.AdamW(network.parameters(), fused=True).step"


def figures() -> list[Figure]:
    (our_first, our_step), (first, step) = (
        map(float, subprocess.check_output([sys.executable, "-c", JOB.format(one)]).split())
        for one in (OURS, THEIRS)
    )
    return [
        Figure(
            "the first step, against torch's class",
            first / our_first,
            "",
            f"{our_first:.3f} s; {first:.2f} s",
        ),
        Figure("each later step", step / our_step, "", f"{our_step * 1e6:.0f} µs; {step * 1e6:.0f} µs"),
    ]


if __name__ == "__main__":
    show(figures())
