"""The guarded rule as a Rule. It runs the paper's probes too, so that the two picks can be compared."""

import time
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from ...augment.recipe import Recipe
from ...data.images import Dataset
from ...data.splits import sample
from ...trials.cost import Work
from ...trials.fold_setup import FoldSetup
from ...trials.trial import DomainSizes, Hooks, Result, Results, Stage, Trial, Underway
from ..findings import Findings, Weighing
from ..paper import PaperRule
from ..rule import Evidence
from ..selection import Selection
from . import wording
from .constants import CLOSE_LOOK, QUICK_LOOK, Look

# The reference machine takes this long for each candidate on 28-pixel images, with other trials beside it.
SECONDS_PER_CANDIDATE = 0.7


class Found(Result):
    findings: Findings


class Search(Trial):
    """The whole search is one trial, because each of its steps depends on the last and takes little time."""

    result_type = Found

    candidates: tuple[Recipe, ...]
    look: Look
    images_per_domain: int | None

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield self, self._work

    def perform(self, dataset: Dataset, hooks: Hooks) -> Found:
        from .search import search

        began, so_far = time.monotonic(), None

        def report(news: Findings | None) -> None:
            nonlocal so_far
            so_far = Found(findings=news) if news else so_far
            # How long a search takes depends on what it finds, so its share done only creeps towards 1.
            seconds = time.monotonic() - began
            hooks.watch((self,), Underway(seconds / (seconds + self._work.reference_seconds), so_far))

        seeds = np.random.default_rng(self.seed).integers(2**31, size=self.look.seeds).tolist()
        images = sample(dataset.training_images(self.domains), self.images_per_domain, self.seed)
        findings = search(images, self.candidates, self.look, seeds, report)
        hooks.timed(self._work, time.monotonic() - began)
        return Found(findings=findings)

    @property
    def _work(self) -> Work:
        side, images, seeds, matched = self.look
        size = max(side / 28, 0.8) ** 2 * (matched / 320 + seeds * images / 6000)
        return Work("guard", SECONDS_PER_CANDIDATE * len(self.candidates) * size)


class GuardedRule(PaperRule):
    title = "Guarded (ours), beside the paper’s"
    subject = "The guarded rule"

    def __init__(self, setup: FoldSetup, quick_look: Look = QUICK_LOOK):
        """The search looks no more closely at the images than the model will."""
        super().__init__(setup)
        look = quick_look if setup.effort == "quick" else CLOSE_LOOK
        self.search = setup.trial(
            Search,
            candidates=setup.candidates,
            look=look._replace(side=min(setup.side, setup.plans.training.side, look.side)),
            images_per_domain=setup.images_per_domain,
        )

    def stages(self, results: Results) -> Iterator[Stage]:
        (probes,) = super().stages(results)
        yield {self.search: "Weighing the candidates", **probes}

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection:
        selection = super().selection(results, underway)
        latest = results.get(self.search) or underway.get(self.search, Underway()).so_far
        findings = latest.findings if isinstance(latest, Found) else None
        if not (findings and self.search in results and selection.verdict):
            return selection.but(findings=findings, selected=(), recipe=None, verdict="")
        return selection.but(
            findings=findings,
            selected=[part.candidate for part in findings.parts],
            recipe=findings.recipe,
            verdict=wording.verdict(findings),
            reasons={one.text: wording.reason(findings, one) for one in self.setup.candidates},
        )

    @classmethod
    def evidence(cls, selection: Selection) -> list[Evidence]:
        findings, heading = selection.findings, "The guarded rule: what hides the site, and at what cost?"
        verdict = wording.verdict(findings) if findings and findings.outcome != "searching" else ""
        caption = (
            "Top left is best: the site is hidden and the class is kept. Whiskers are one standard error, "
            "over pictures and repeats. This rule is SDA Lab’s own, and not the paper’s."
        )
        # A search that finds the domains alike weighs no candidate, and leaves nothing to draw.
        if findings and verdict and not findings.alone:
            return [Evidence(heading, verdict=verdict), *super().evidence(selection)]
        return [Evidence(heading, "trade_off", verdict, caption), *super().evidence(selection)]

    @classmethod
    def picks(cls, selection: Selection) -> dict[str, tuple[Recipe, ...]]:
        parts = selection.findings.parts if selection.findings else ()
        return {GuardedRule.subject: tuple(part.candidate for part in parts)} | super().picks(selection)

    @classmethod
    def summary(cls, selection: Selection) -> dict[str, Any]:
        summary = super().summary(selection)
        if not (findings := selection.findings):
            return summary
        weighings = {one.recipe.text: one for one in findings.alone}
        for candidate in summary["candidates"]:
            candidate |= _figures(weighings.get(candidate["name"]))
            if reason := selection.reasons.get(candidate["name"]):
                candidate["reason"] = reason
        summary |= {"outcome": findings.outcome, "domain_signal": findings.signal}
        return summary | _figures(findings.chosen)


def _figures(weighing: Weighing | None) -> dict[str, float]:
    return weighing.model_dump(exclude={"recipe"}) if weighing else {}
