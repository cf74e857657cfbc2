"""A rule, a two-phase algorithm and a fitted step that `core` knows nothing of.

Dask workers load this file with `--preload`, which calls `dask_setup`.
"""

from functools import cached_property

import torch

from sda_lab.core.augment.catalogue import CATALOGUE, Augmentation, Strength
from sda_lab.core.augment.kernel import KERNELS, kernel, per_image
from sda_lab.core.experiments.method import Method
from sda_lab.core.experiments.methods import METHODS
from sda_lab.core.selection.rule import Rule
from sda_lab.core.selection.rules import RULES
from sda_lab.core.selection.selection import Selection
from sda_lab.core.training import optimisers
from sda_lab.core.training.algorithm import Algorithm, Phase
from sda_lab.core.trials.cost import Work
from sda_lab.core.trials.trial import Result, Trial, Underway
from sda_lab.core.trials.tuning import Tuning


class Brightness(Result):
    mean: float


class Glance(Trial):
    result_type = Brightness

    def work(self, sizes):
        yield self, Work("glance", 0.01)

    def perform(self, dataset, hooks):
        hooks.watch((self,), Underway(0.5, Brightness(mean=0)))
        return Brightness(mean=dataset.training_images(self.domains).pixels().mean())


class DarkestDomainRule(Rule):
    """Finds the darkest domain, and then selects the candidate that does best on that domain alone."""

    def stages(self, results):
        yield dict.fromkeys(self.glances, "Glancing")
        yield dict.fromkeys(self.tries(results), "Trying")

    def selection(self, results, underway):
        tries = self.tries(results)
        if not all(trial in results for trial in (*self.glances, *tries)):
            return Selection()
        best = max(tries, key=lambda trial: results[trial].validation)
        return Selection(selected=[best.recipe], recipe=best.recipe, verdict=f"{best.domains[0]} is darkest.")

    @cached_property
    def glances(self):
        return [self.setup.trial(Glance, domains=[name]) for name in self.setup.domains]

    def tries(self, results):
        darkest = min(self.glances, key=lambda trial: results[trial].mean if trial in results else 0)
        common = {"domains": darkest.domains, "plan": self.setup.plans.training.shortened(0.1), "repeat": 0}
        return [self.setup.trial(Tuning, recipe=recipe, **common) for recipe in self.setup.candidates]


class DomainsFirst(Algorithm, name="domains-first"):
    """First a head of its own learns the domain. Then the classifier starts afresh, and learns the label."""

    def __init__(self, context):
        super().__init__(context)
        self.head = torch.nn.Linear(context.sizes.features, context.sizes.domains)

    @cached_property
    def optimisers(self):
        return [*super().optimisers, (optimisers.AdamW(self.head.parameters()), 1)]

    def phases(self):
        return [Phase(self.name_the_domain, length=0.25), Phase(self.step, begin=self.forget)]

    def name_the_domain(self, batch, share_done):
        loss = self.losses(self.head(self.context.forward(batch.inputs)[0].float()), batch.domains, "mean")
        loss.backward()
        self.descend(share_done)
        return loss.detach()

    def forget(self):
        torch.nn.init.zeros_(self.context.network[-1].weight)


def borrow(images, share, other_images):
    return images.lerp(other_images, per_image(share))


def install():
    RULES["darkest"] = DarkestDomainRule
    METHODS["domains-first"] = Method(
        title="Domains first",
        in_a_sentence="domains first",
        assumes="Assumes nothing.",
        colour="#123456",
        algorithm="domains-first",
        needs_pixels=True,
    )
    strength = Strength("share of the other image", (0, 0.3), (0, 1), 0.05, reach=1)
    CATALOGUE["borrow"] = Augmentation("borrow", "Borrow", "Another image.", strength, is_fitted=True)
    kernel(fit=lambda examples: examples)(borrow)


def uninstall():
    for catalogue, name in (
        (RULES, "darkest"),
        (METHODS, "domains-first"),
        (CATALOGUE, "borrow"),
        (KERNELS, "borrow"),
    ):
        catalogue.pop(name, None)


def dask_setup(worker):
    install()


SETTINGS = {
    "hold_out": "red",
    "rule": "darkest",
    "methods": "sda,domains-first",
    "recipe": "borrow",
    "candidates": "borrow,hue",
    "seeds": 1,
}
