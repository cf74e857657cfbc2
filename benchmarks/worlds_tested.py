"""The tested rule beside the guarded rule, on the worlds of `benchmarks.worlds`, with one training each.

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
    guarded: float


def score(seed: int) -> Scored:
    (kind, dataset), results, finals = planted_worlds.world(seed), {}, []
    for rule, more in (("tested", ",remedies"), ("guarded", "")):
        spec = make_spec(
            "world", rule=rule, candidates=planted_worlds.CANDIDATES + more, methods="sda", seed=seed, seeds=1
        )
        for stage in Schedule(RunContext(spec, dataset, "cpu")).stages(results):
            # The paper's probes decide nothing under either rule, so they are not worth their time here.
            results |= {
                trial: Accuracy() if isinstance(trial, Probe) else trial.perform(dataset, Hooks())
                for trial in stage
                if trial not in results
            }
        finals += [trial for trial in stage if isinstance(trial, Final)]
    texts = [f"{one.recipe.text} on {one.plan.network} {results[one].held_out:.1%}" for one in finals]
    print(seed, kind, "+".join(dataset.planted) or "nothing", *texts, sep=" | ", flush=True)
    return Scored(
        kind, len(dataset.planted), not finals[0].recipe.steps, *(results[one].held_out for one in finals)
    )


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
                f"{title}, {len(group)} worlds: tested {fmean(one.tested for one in group):.1%}, guarded "
                f"{fmean(one.guarded for one in group):.1%}. The tested rule selects nothing in "
                f"{sum(one.selects_nothing for one in group)}."
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
