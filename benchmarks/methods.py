"""Every method at real sites, each held out in turn, on the small network from scratch with one seed.

`python -m benchmarks.methods DATA.zip... [--methods NAME,...]`. A method's time is the processor time of its
final trainings over that of ERM's, in the same run. Choosing its strength is left out of that.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import torch
from tabulate import tabulate

from benchmarks.common import hardware
from sda_lab.core import balance
from sda_lab.core.data.catalogue import locate, open_dataset
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.method import Published
from sda_lab.core.experiments.methods import METHODS, ON_PIXELS
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.trial import Hooks

RIVALS = [
    name
    for name, method in METHODS.items()
    if not (method.selects or method.takes_users_recipe or isinstance(method, Published) or name == ON_PIXELS)
]


def score(data: str, site: str, method: str) -> tuple[float, float]:
    dataset, results = open_dataset(data), {}
    context = RunContext(
        make_spec(data, methods=method, hold_out=site, model="scratch", seeds=1), dataset, "cpu"
    )
    for stage in Schedule(context).stages(results):
        began = time.process_time()
        results |= {trial: trial.perform(dataset, Hooks(keep=lambda *_: None)) for trial in stage}
    seconds, (marks,) = (
        time.process_time() - began,
        (results[one].marks for one in results if isinstance(one, Final)),
    )
    accuracy = 100 * float(balance.weights(marks.labels) @ marks.is_right) if marks else float("nan")
    print(dataset.title, site, method, f"{accuracy:.1f}", f"{seconds:.1f} s", sep=" | ", flush=True)
    return accuracy, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--methods", type=lambda text: text.split(","), default=RIVALS)
    options, rows, seconds = parser.parse_args(), defaultdict(dict), defaultdict(float)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SDA_LAB_HOME"] = home
        with ProcessPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for path in options.data:
                sites = open_dataset(data := locate(path)).domain_names
                jobs = {
                    method: [pool.submit(score, data, site, method) for site in sites]
                    for method in dict.fromkeys(["erm", *options.methods])
                }
                for method, own in jobs.items():
                    accuracies, times = zip(*(one.result() for one in own), strict=True)
                    rows[method][Path(path).stem] = fmean(accuracies)
                    seconds[method] += sum(times)
    print(hardware())
    table = [
        {"method": name, **row, "time over ERM's": seconds[name] / seconds["erm"]}
        for name, row in rows.items()
    ]
    print(tabulate(table, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
