"""The guarded rule, step by step. It is given training images alone."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.special import stdtrit
from torch.nn.functional import one_hot

from ...augment.catalogue import CATALOGUE
from ...augment.recipe import Recipe, Step
from ...data import splits
from ...data.images import ImageSet
from ...preview.descriptors import ASPECTS
from ..findings import Findings, Part, Weighing
from .constants import (
    AS_GOOD,
    CHEAP,
    ENOUGH_IMAGES,
    FAINT,
    FALSE_ALARM,
    HOPEFULS,
    LEAST_ADDED,
    LEAST_PER_DOMAIN,
    LEAST_REMOVED,
    LEAST_SIGNAL,
    MAX_UNMATCHED,
    MORE_IMAGES,
    PLAINLY_WORTH_IT,
    WIDTHS,
    Look,
)
from .matching import match
from .sample import Sample
from .signal import within_class
from .weigher import Estimate, Weigher

# A choice maps each candidate that is kept to the strength at which it is kept.
Choice = dict[Recipe, Recipe]


def search(
    images: ImageSet,
    candidates: Sequence[Recipe],
    look: Look,
    seeds: list[int],
    watch: Callable[[Findings | None], None] = lambda _: None,
) -> Findings:
    """`watch` is called often, with news or None, and may raise to stop."""
    tests = len(ASPECTS) + len(candidates) * (2 + len(WIDTHS))
    _, weigher, bar = looked_at(images, look.side, look.images, seeds, tests, lambda: watch(None))
    return _Search(weigher, candidates, bar, watch).run(look.matched)


def looked_at(
    images: ImageSet, side: int, count: int, seeds: list[int], tests: int, heartbeat: Callable[[], None]
) -> tuple[ImageSet, Weigher, float]:
    """A sample, its weigher, and the standard errors that one of so many `tests` must reach."""
    domains = len(np.unique(images.domains))
    for size in (count, MORE_IMAGES * count):
        chosen = splits.sample(images, max(size // domains, LEAST_PER_DOMAIN), seeds[0])
        weigher = Weigher(Sample.of(chosen, side, heartbeat), seeds)
        if len(chosen) == len(images) or any(one.exceeds(0, FAINT) for one in weigher.by_aspect()):
            break
    # The bar comes from Student's t, because a few groups, such as slides, tell little of their spread.
    freedom = max(len(np.unique(chosen.groups)) - domains, 1)
    return chosen, weigher, float(stdtrit(freedom, 1 - FALSE_ALARM / tests))


class _Search:
    def __init__(
        self, weigher: Weigher, candidates: Sequence[Recipe], bar: float, watch: Callable[[Findings], None]
    ):
        self.weigher, self.candidates, self.bar, self.watch = weigher, candidates, bar, watch
        signal = dict(zip(ASPECTS, weigher.by_aspect(), strict=True))
        self.findings = Findings(
            images=len(weigher.sample),
            signal={aspect: one.mean for aspect, one in signal.items()},
            marked_aspects=tuple(aspect for aspect, one in signal.items() if one.exceeds(LEAST_SIGNAL, bar)),
            bar=bar,
        )
        weigher.on_weighing = self._record

    def run(self, matched: int) -> Findings:
        if not self.findings.marked_aspects:
            return self.findings.but(outcome="alike" if self._has_enough_images() else "too-few")
        for candidate in self.candidates:
            self.weigher.weigh(candidate)
        matches = self._matches(matched)
        choice = self._pruned(self._tuned(matches))
        if not self._is_worth_it(choice):
            choice = {}
        choice = self._pruned(self._extended(choice))
        if not self._is_worth_it(choice):
            weighed = (*self.findings.alone, *self.findings.tried)
            might_help = any(one.worth >= PLAINLY_WORTH_IT for one in weighed)
            is_unsure = might_help or not self._has_enough_images()
            return self.findings.but(outcome="too-few" if is_unsure else "unhidden")
        chosen = self._weigh(choice)
        parts = [
            Part(
                candidate=candidate,
                tuned=tuned,
                imitates=len(candidate.steps) == 1 and candidate.steps[0].name in matches,
                adds=self._added_by(candidate, choice).mean,
            )
            for candidate, tuned in choice.items()
        ]
        return self.findings.but(outcome="selected", parts=parts, chosen=chosen)

    def _record(self, weighing: Weighing) -> None:
        field = "alone" if weighing.recipe in self.candidates else "tried"
        if weighing.recipe.steps:
            self.findings = self.findings.but(**{field: (*getattr(self.findings, field), weighing)})
            self.watch(self.findings)

    def _added_by(self, candidate: Recipe, choice: Choice) -> Estimate:
        return self.weigher.further_removed(_recipe(_without(choice, candidate)), _recipe(choice))

    def _weigh(self, choice: Choice) -> Weighing:
        return self.weigher.weigh(_recipe(choice))

    def _has_enough_images(self) -> bool:
        """An image counts as far as its class occurs in other domains too, and a group counts once."""
        sample = self.weigher.sample
        domains = one_hot(sample.domains).float()
        informative = within_class(domains, sample.labels).square().sum() / (1 - 1 / domains.shape[1])
        return min(float(informative), int(sample.groups.max()) + 1) >= ENOUGH_IMAGES

    def _matches(self, images: int) -> dict[str, float]:
        # Neither a fitted step nor a user's own has one setting at which it could imitate a domain.
        active = [
            one
            for one in self.candidates
            if len(one.steps) == 1
            and not (one.is_fitted or one.own_steps)
            and not self.weigher.weigh(one).is_idle
        ]
        names = list(dict.fromkeys(one.steps[0].name for one in active))
        generator = torch.Generator().manual_seed(self.weigher.seeds[0])
        return match(self.weigher.sample, self.weigher.untouched, names, generator, images)

    def _tuned(self, matches: dict[str, float]) -> Choice:
        """Takes, for each part in turn, the first strength that is about as good as the best."""
        options = {name: strengths(name, distance, self.candidates) for name, distance in matches.items()}
        kept = {name: own[0] for name, own in options.items()}
        for name, own in options.items():
            worths = {one: self._weigh(dict((kept | {name: one}).values())).worth for one in own}
            kept[name] = next(one for one in own if worths[one] >= max(worths.values()) - AS_GOOD)
        return dict(kept.values())

    def _extended(self, choice: Choice) -> Choice:
        """Adds what no setting imitates, for domains that differ in spread or in what goes with a label."""
        for _ in range(MAX_UNMATCHED):
            now = self._weigh(choice)
            used = {step.name for step in now.recipe.steps}
            unused = [one for one in self.candidates if not used & {step.name for step in one.steps}]
            if not unused or 1 - now.removed < PLAINLY_WORTH_IT:
                break
            hopeful = sorted(unused, key=lambda one: -self.weigher.weigh(one).worth)[:HOPEFULS]
            best = max((choice | {one: one} for one in hopeful), key=lambda option: self._weigh(option).worth)
            if self._weigh(best).worth - now.worth < PLAINLY_WORTH_IT:
                break
            choice = best
        return choice

    def _pruned(self, choice: Choice) -> Choice:
        """Drops, one by one, the parts that add too little to the others."""
        while choice:
            added = {one: self._added_by(one, choice) for one in choice}
            if not (idle := [one for one in choice if not added[one].exceeds(LEAST_ADDED, self.bar)]):
                break
            choice = _without(choice, min(idle, key=lambda one: added[one].mean))
        return choice

    def _is_worth_it(self, choice: Choice) -> bool:
        weighing = self._weigh(choice)
        is_cheap = weighing.removed >= LEAST_REMOVED and weighing.lost <= CHEAP * weighing.removed
        return is_cheap or weighing.worth >= PLAINLY_WORTH_IT


def _recipe(choice: Choice) -> Recipe:
    return Recipe.joined(choice.values())


def _without(choice: Choice, candidate: Recipe) -> Choice:
    return {other: tuned for other, tuned in choice.items() if other != candidate}


def strengths(name: str, distance: float, candidates: Sequence[Recipe]) -> list[tuple[Recipe, Recipe]]:
    """Pairs candidates with strengths to try. Only one that was listed without a strength gets new ones."""
    listed = [(one, one) for one in candidates if [step.name for step in one.steps] == [name]]
    plain, strength = Recipe.parse(name), CATALOGUE[name].strength
    if strength is None or plain not in candidates:
        return listed
    ranged = []
    for width in WIDTHS:
        share = min(width * distance, 1)
        low, high = strength.at(-share), strength.at(share)
        # Factors are drawn uniformly, so 1/4 to 4 would leave few images anywhere near as they were.
        high = min(high, 2 * strength.neutral - low) if strength.neutral else high
        low, high = (round(round(end / strength.increment) * strength.increment, 6) for end in (low, high))
        ranged.append((plain, Recipe(steps=(Step.checked(name=name, range=(low, high)),))))
    return list(dict.fromkeys([*ranged, *listed]))
