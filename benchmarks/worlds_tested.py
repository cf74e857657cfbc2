"""The tested rule on the worlds of `benchmarks.worlds`, with one training each.

`python -m benchmarks.worlds_tested [FIRST_SEED [COUNT]]`. Accuracies are plain, as in that benchmark.
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean
from typing import NamedTuple

import torch

from benchmarks import planted_worlds
from benchmarks.common import hardware
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.graph_trial import GraphTrial
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.network_trial import Accuracy
from sda_lab.core.trials.probe import Probe
from sda_lab.core.trials.trial import Hooks


class Scored(NamedTuple):
    kind: str
    planted: int
    selects_nothing: bool
    tested: float


def score(seed: int) -> Scored:
    (kind, dataset), results = planted_worlds.world(seed), {}
    spec = make_spec(
        "world", candidates=f"{planted_worlds.CANDIDATES},remedies", methods="sda", seed=seed, seeds=1
    )
    for stage in Schedule(RunContext(spec, dataset, "cpu")).stages(results):
        # The paper's probes and the graph decide nothing, so they are not worth their time here.
        results |= {
            trial: Accuracy() if isinstance(trial, Probe | GraphTrial) else trial.perform(dataset, Hooks())
            for trial in stage
            if trial not in results
        }
    (final,) = (trial for trial in stage if isinstance(trial, Final))
    accuracy = results[final].held_out
    print(
        seed,
        kind,
        "+".join(dataset.planted) or "nothing",
        final.recipe.text,
        f"{accuracy:.1%}",
        sep=" | ",
        flush=True,
    )
    return Scored(kind, len(dataset.planted), not final.recipe.steps, accuracy)


def main(first: int = 1000, worlds: int = 40) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["SDA_LAB_HOME"] = home
        with ProcessPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as pool:
            scored = list(pool.map(score, range(first, first + worlds)))
    print(hardware())
    groups = {"all": scored}
    groups |= {kind: [one for one in scored if one.kind == kind] for kind in ("digits", "photographs")}
    groups |= {f"{size} planted": [one for one in scored if one.planted == size] for size in range(3)}
    for title, group in groups.items():
        if group:
            print(
                f"{title}, {len(group)} worlds: tested {fmean(one.tested for one in group):.1%}. "
                "It selects nothing in "
                f"{sum(one.selects_nothing for one in group)}."
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
