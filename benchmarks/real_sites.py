"""Balanced accuracy at real sites, each held out in turn, with no flag but the seed and the rule.

`python -m benchmarks.real_sites blood.zip malaria.zip [--seeds 0 1 2] [--rules tested guarded]`. Each
`compare` is a process of its own with nothing cached, so that its time and memory can be compared too.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from tabulate import tabulate

from benchmarks.common import hardware, measure_command


def measure(data: str, rule: str, seeds: list[int]) -> list[object]:
    accuracies: dict[str, dict[str, list[float]]] = {"erm": {}, "sda": {}}
    runs = []
    for seed in seeds:
        runs.append(measure_command("compare", data, "--rule", rule, "--seed", str(seed), "--json"))
        for one in json.loads(runs[-1].output)["results"]:
            accuracy = 100 * one["balanced_accuracy"]
            accuracies[one["method"]].setdefault(one["held_out"], []).append(accuracy)
            print(
                Path(data).stem,
                rule,
                seed,
                one["held_out"],
                one["method"],
                f"{accuracy:.1f}",
                one["recipe"],
                one["model"],
                sep=" | ",
                flush=True,
            )
    erm, sda = ({site: fmean(some) for site, some in by_site.items()} for by_site in accuracies.values())
    seconds, peak = fmean(run.seconds for run in runs), max(run.peak_bytes for run in runs) / 1e9
    return [
        Path(data).stem,
        rule,
        fmean(erm.values()),
        fmean(sda.values()),
        min(sda.values()),
        seconds,
        f"{peak:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--rules", nargs="+", default=["tested", "guarded"])
    options = parser.parse_args()
    rows = []
    for data in options.data:
        own = [measure(data, rule, options.seeds) for rule in options.rules]
        rows += [[*row, row[5] / own[-1][5]] for row in own]
    print(hardware())
    header = ["data", "rule", "ERM", "SDA", "SDA's worst site", "seconds", "GB", "time over the last rule's"]
    print(tabulate(rows, header, floatfmt=".2f"))


if __name__ == "__main__":
    main()
