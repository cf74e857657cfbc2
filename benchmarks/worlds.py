"""Both rules on worlds whose answer is known, at quick effort.

`python -m benchmarks.worlds [FIRST_SEED [COUNT]]`. The guarded rule was developed on seeds below 100.
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean

import torch

from benchmarks import planted_worlds
from benchmarks.common import hardware
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.images import Dataset
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.selection.guarded.rule import GuardedRule
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.trial import Hooks

FURTHER_EMPTY_WORLDS = 60
RULES = ("guarded", "paper")


@dataclass(frozen=True)
class Scored:
    kind: str
    planted: frozenset[str]
    picks: dict[str, frozenset[str]]
    accuracies: dict[str, float]


def rule_for(seed: int) -> tuple[str, Dataset, GuardedRule]:
    kind, dataset = planted_worlds.world(seed)
    context = RunContext(
        make_spec("world", candidates=planted_worlds.CANDIDATES, seed=seed, rule="guarded"), dataset, "cpu"
    )
    return kind, dataset, GuardedRule(context.setup(None))


def score(seed: int) -> Scored:
    kind, dataset, rule = rule_for(seed)
    results = {trial: trial.perform(dataset, Hooks()) for stage in rule.stages({}) for trial in stage}
    selection = rule.selection(results, {})
    recipes = {
        "ERM": Recipe(),
        "guarded": selection.recipe,
        "paper": Recipe.joined(selection.paper_selected),
        "planted": Recipe.joined(map(Recipe.parse, dataset.planted)),
    }
    final = {"repeat": 0, "held_out": dataset.test_domain, "plan": rule.setup.plans.training}
    trained = {
        recipe: rule.setup.trial(Final, recipe=recipe, **final).perform(dataset, Hooks()).held_out
        for recipe in set(recipes.values())
    }
    accuracies = {name: trained[recipe] for name, recipe in recipes.items()}
    texts = [f"{name} {recipes[name].text} {accuracy:.1%}" for name, accuracy in accuracies.items()]
    print(seed, kind, *texts, sep=" | ", flush=True)
    picks = {rule: frozenset(step.name for step in recipes[rule].steps) for rule in RULES}
    return Scored(kind, frozenset(dataset.planted), picks, accuracies)


def selects_anything(seed: int) -> bool:
    _, dataset, rule = rule_for(seed)
    return bool(rule.search.perform(dataset, Hooks()).findings.parts)


def main(first: int = 1000, worlds: int = 40) -> None:
    seeds = range(first, first + worlds)
    empty = islice(
        (seed for seed in count(seeds.stop) if not planted_worlds.effects(seed)), FURTHER_EMPTY_WORLDS
    )
    with tempfile.TemporaryDirectory() as home:
        os.environ["SDA_LAB_HOME"] = home
        with ProcessPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as pool:
            scored, alarms = list(pool.map(score, seeds)), sum(pool.map(selects_anything, empty))
    print(hardware())
    groups = {"all": scored}
    groups |= {kind: [one for one in scored if one.kind == kind] for kind in ("digits", "photographs")}
    groups |= {f"{size} planted": [one for one in scored if len(one.planted) == size] for size in range(3)}
    for title, group in groups.items():
        if group:
            right = [f"{rule} {sum(one.picks[rule] == one.planted for one in group)}" for rule in RULES]
            means = [
                f"{name} {fmean(one.accuracies[name] for one in group):.1%}" for name in group[0].accuracies
            ]
            print(
                f"{title}, {len(group)} worlds. Right set: {', '.join(right)}. Unseen domain: "
                f"{', '.join(means)}"
            )
    print(f"false selections by the guarded rule in {FURTHER_EMPTY_WORLDS} further empty worlds: {alarms}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
