"""Balanced accuracy at real sites, each left out in turn, beside a plain script.

`python -m benchmarks.real_sites DATA.zip... [--seeds 0 1 2] [--trainings 1] [--pairs A,B ...]`. It works in
SDA_LAB_HOME, so that features and finished trials are shared. The script is scikit-learn's logistic
regression on DINOv2-small's class token. With `--pairs`, only those two sites of the one data set are used.
"""

import argparse
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from statistics import fmean

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from tabulate import tabulate

import sda_lab
from benchmarks.common import hardware
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.catalogue import feature_folder, open_dataset
from sda_lab.core.data.images import Dataset, ImageSet
from sda_lab.core.data.splits import sample
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.ensembles import plans_to_test
from sda_lab.core.models import adapter
from sda_lab.core.models.model import Model, load
from sda_lab.core.paths import home
from sda_lab.core.runs import labelling, models, store
from sda_lab.core.training.features import Extractor
from sda_lab.core.training.plan import Plan

# `compare` scores at most this many images of a site, and so do `label` and the script.
MOST = 400
Figures = Iterator[tuple[str, float]]


def cached_features(dataset: Dataset, plan: Plan, images: ImageSet) -> torch.Tensor:
    folder = feature_folder(dataset, for_test=False)
    extractor = Extractor(plan, 0, torch.device("cpu"), folder, lambda _: None, lambda *_: None)
    return extractor.extract([(images, Recipe())])[0][0].float()


def script(dataset: Dataset, site: str, test: ImageSet, seed: int) -> float:
    plan = plans_to_test(make_spec("any"), dataset, "cpu").frozen[-1]
    train = sample(dataset.training_images([one for one in dataset.domain_names if one != site]), MOST, seed)
    known, new = (cached_features(dataset, plan, one).chunk(2, dim=1)[0].numpy() for one in (train, test))
    answers = LogisticRegression(max_iter=2000, class_weight="balanced").fit(known, train.labels).predict(new)
    return balanced_accuracy_score(test.labels, answers)


def uneven(dataset: Dataset, model: Model, test: ImageSet) -> Figures:
    """What adapting gains on parts of the site, by the worse of balanced and plain accuracy."""
    largest, second = (test.labels == label for label in np.argsort(-np.bincount(test.labels))[:2])
    few = np.cumsum(~largest) <= round(largest.sum() / 9)
    parts = {"90% one class": test[largest | few]}
    if len(dataset.class_names) > 2:
        parts["two classes"] = test[largest | second]
    for name, part in parts.items():
        features = [
            cached_features(dataset, Plan(network="frozen", backbone=about.pretrained, side=about.side), part)
            if about.pretrained
            else model.features_by(member, part.pixels())
            for member, about in zip(model.members, model.card.members, strict=True)
        ]
        before, after = (
            one.head(torch.cat(own, dim=1)).argmax(dim=1).numpy()
            for one, own in [(model, features), adapter.adapted(model, part.pixels(), features)[:2]]
        )
        gains = (after == part.labels) * 1.0 - (before == part.labels)
        yield (
            name,
            min(gains.mean(), fmean(gains[part.labels == one].mean() for one in np.unique(part.labels))),
        )


def labelled(data: str, dataset: Dataset, site: str, options: dict) -> Figures:
    truth = dict(zip(dataset.imported.files, np.array(dataset.class_names)[dataset.pool.labels], strict=True))
    found = sda_lab.label(data, labelling.keep_domain(dataset, site, MOST).id, hold_out=site, **options)
    labels, answers = zip(*((truth[one["file"]], one["label"]) for one in found["predictions"]), strict=True)
    yield "label", balanced_accuracy_score(labels, answers)
    confidence = fmean(one["confidence"] for one in found["predictions"])
    yield "confidence off by", abs(confidence - np.equal(labels, answers).mean())


def measure(path: Path, options: dict) -> Figures:
    data = sda_lab.inspect(path)["id"]
    dataset, compared = open_dataset(data), sda_lab.compare(data, **options)
    for site in dataset.domain_names:
        results = [one for one in compared["results"] if one["held_out"] == site]
        images = dataset.test_images(site)
        others = [one for one in dataset.domain_names if one != site]
        test = sample(images.without(dataset.copies_of(others, [site])), MOST, options["seed"])
        figures = [
            ("script", script(dataset, site, test, options["seed"])),
            *((one["method"].upper(), one["balanced_accuracy"]) for one in results),
            *(
                (f"network, {one['method'].upper()}", one["members"][0]["balanced_accuracy"])
                for one in results
            ),
            *labelled(data, dataset, site, options),
            *uneven(dataset, load(models.key_of(store.get(compared["id"]), "sda", site)), test),
        ]
        print(
            path.stem,
            options["seed"],
            site,
            *(f"{name} {100 * one:.1f}" for name, one in figures),
            sep=" | ",
            flush=True,
        )
        yield from figures


def pair_of(path: Path, sites: list[str]) -> Path:
    if not (pair := home("benchmarks") / f"{path.stem}, {' and '.join(sites)}.zip").exists():
        with zipfile.ZipFile(path) as whole, zipfile.ZipFile(pair, "w") as part:
            for name in whole.namelist():
                if set(PurePosixPath(name).parts) & set(sites):
                    part.writestr(name, whole.read(name))
    return pair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--trainings", type=int, help="repeats of each training within a run")
    parser.add_argument("--pairs", nargs="+", type=lambda text: text.split(","), default=[])
    options, rows = parser.parse_args(), []
    for path in [pair_of(options.data[0], sites) for sites in options.pairs] or options.data:
        figures = defaultdict(list)
        for seed in options.seeds:
            for name, figure in measure(path, {"seed": seed, "seeds": options.trainings}):
                figures[name].append(100 * figure)
        rows.append({"data": path.stem} | {name: fmean(own) for name, own in figures.items()})
    print(hardware())
    print(tabulate(rows, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
