"""Reviews at real sites, each left out in turn, by a simulated user who answers from the truth.

`python -m benchmarks.review DATA... [--most 400] [--sites NAME...] [--at-once 1]`. It works in SDA_LAB_HOME,
and reviews a finished run of `label` there if it finds one. It stores no answer.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from tabulate import tabulate

import sda_lab
from benchmarks.simulated_reviews import accuracy, answered, coverage
from sda_lab.core import balance
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.splits import sample
from sda_lab.core.review.answers import Answers
from sda_lab.core.review.review import Review
from sda_lab.core.runs import labelling, reviews, store

RANDOM_REPEATS = 10


def begun(data: str, domain: str, most: int) -> tuple[Review, list[str]]:
    """Gives a review without answers, and each row's true class."""
    dataset = open_dataset(data)
    site, images = labelling.keep_domain(dataset, domain, most), sample(dataset.test_images(domain), most, 0)
    files = (
        dataset.imported.files if dataset.imported else [f"picture {row}" for row in range(len(images.store))]
    )
    truth = {
        files[row]: dataset.class_names[label] for row, label in zip(images.rows, images.labels, strict=True)
    }
    runs = (
        run
        for run in store.newest_first()
        if run.status == "finished" and run.spec.new_site and (run.spec.data, run.spec.seed) == (data, 0)
        if run.spec.new_site.id == site.id and reviews.of(run).basis()
    )
    run = next(runs, None) or sda_lab.label(data, site.id, hold_out=domain).run
    return replace(reviews.of(run), answers=Answers()), [truth[file] for file in site.files]


def balanced(review: Review, truth: Sequence[str]) -> float:
    is_right = np.equal([one.label for one in review.by_row], truth)
    return balance.accuracy(is_right, np.unique(truth, return_inverse=True)[1])


def measure(first: Review, truth: Sequence[str], at_once: int) -> dict[str, float]:
    tenth, files = round(len(truth) / 10), [*first.rows]
    draws = (np.random.default_rng(seed).permutation(len(truth))[:tenth] for seed in range(RANDOM_REPEATS))
    at_random = (first.answered({files[row]: truth[row] for row in rows}) for rows in draws)
    last = answered(early := answered(first, truth, at_once, tenth), truth, at_once)
    return {
        "right at first": accuracy(first, truth),
        "balanced at first": balanced(first, truth),
        "a tenth at random": fmean(balanced(one, truth) for one in at_random),
        "a tenth as asked": balanced(early, truth),
        "answered for 95%": len(last.given) / len(truth),
        "at least": last.at_least or 0,
        "right in the end": accuracy(last, truth),
        "counts covered": coverage(last, truth),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--most", type=int, default=400, help="pictures of each site")
    parser.add_argument("--sites", nargs="+")
    parser.add_argument("--at-once", type=int, default=1, help="answers between two relearnings")
    options, rows = parser.parse_args(), []
    for path in options.data:
        dataset, own = open_dataset(data := sda_lab.inspect(path)["id"]), []
        for domain in options.sites or dataset.domain_names:
            first, truth = begun(data, domain, options.most)
            own.append({name: 100 * one for name, one in measure(first, truth, options.at_once).items()})
            rows.append({"data": dataset.title, "site": domain, "pictures": len(truth)} | own[-1])
        rows.append(
            {"data": dataset.title, "site": "mean"}
            | {name: fmean(one[name] for one in own) for name in own[0]}
        )
    print(tabulate(rows, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
