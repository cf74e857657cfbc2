"""Measures the graph of some images, with the guarded rule's signals and its search for imitations."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from scipy.stats import contingency

from ...augment.recipe import Recipe
from ...data.images import ImageSet
from ...preview import descriptors
from ..measured_graph import ASPECTS, Arrow, MeasuredGraph
from .constants import FALSE_ALARM, LEAST_SIGNAL
from .matching import match
from .search import looked_at, strengths
from .signal import measure, within_class

# The graph is measured on fewer and smaller images than the rule uses, so that it can follow a slider.
SIDE, IMAGES, MATCHED_IMAGES = 32, 750, 80
# A descriptor that no step imitates counts only if the imitating steps leave this much of its site signal,
# and this share of what it had.
LEAST_LEFT, UNEXPLAINED = 0.15, 0.75
EXAMPLES = 2


class GraphMeter:
    """An aspect is a node if its step can imitate a site, or if it marks the site beyond all such steps.

    Not every descriptor that marks the site is a node, since one change shows in many, as blur does in light
    and edges.
    """

    def __init__(self, images: ImageSet, seed: int, heartbeat: Callable[[], None] = lambda: None):
        side = min(SIDE, images.store.shape[2])
        self._images, self._weigher, bar = looked_at(images, side, IMAGES, [seed], len(ASPECTS), heartbeat)
        weigher, table = self._weigher, contingency.crosstab(images.domains, images.labels).count
        is_tied = min(table.shape) > 1 and contingency.chi2_contingency(table).pvalue < FALSE_ALARM
        self._confounding = contingency.association(table) if is_tied else 0
        signal = dict(zip(descriptors.ASPECTS, weigher.by_aspect(), strict=True))
        marked = [name for name, one in signal.items() if one.exceeds(LEAST_SIGNAL, bar)]
        steps = {one.steps[0]: name for name, one in ASPECTS.items() if set(one.descriptors) & set(marked)}
        generator = torch.Generator().manual_seed(seed)
        matches = match(weigher.sample, weigher.untouched, list(steps), generator, MATCHED_IMAGES)
        tuned = [strengths(step, distance, [Recipe.parse(step)])[0][1] for step, distance in matches.items()]
        left, found = self._signals(Recipe.joined(tuned)), [steps[step] for step in matches]
        for descriptor in marked:
            names = [name for name, one in ASPECTS.items() if one.descriptors[0] == descriptor]
            is_left = left[descriptor] >= max(LEAST_LEFT, UNEXPLAINED * signal[descriptor].mean)
            if (is_left or not matches) and not set(names) & set(found):
                found.append(names[0])
        self._untouched = self._signals(Recipe())
        self._examples = {
            name: self._extremes(ASPECTS[name].descriptors[0]) for name in ASPECTS if name in found
        }

    def under(self, recipe: Recipe) -> MeasuredGraph:
        before, after = self._untouched, self._signals(recipe)
        arrows = {name: Arrow(signal=before[name], left=after[name]) for name in before}
        return MeasuredGraph(
            sites=len(np.unique(self._images.domains)),
            recipe=recipe,
            confounding=round(self._confounding, 3),
            aspects={
                name: arrows[ASPECTS[name].descriptors[0]].but(examples=rows)
                for name, rows in self._examples.items()
            },
            content=arrows["label"],
        )

    def _signals(self, recipe: Recipe) -> dict[str, float]:
        """The site's signal in each descriptor, and the label's within a site, to which no shortcut adds."""
        sample, seed = self._weigher.sample, self._weigher.seeds[0]
        aspects, generator = self._weigher.described(recipe, seed), torch.Generator().manual_seed(seed)
        mirrored = replace(sample, labels=sample.domains, domains=sample.labels)
        of_site = measure(sample, aspects, generator).domain
        of_label = measure(mirrored, [torch.cat(aspects, dim=1)], generator).domain
        shares = torch.cat([of_site, of_label]).mean(dim=1).clamp_min(0).tolist()
        return {
            name: round(one, 3) for name, one in zip((*descriptors.ASPECTS, "label"), shares, strict=True)
        }

    def _extremes(self, descriptor: str) -> list[int]:
        """The rows of the pictures that best show how the two furthest sites differ, within a class."""
        sample = self._weigher.sample
        features = self._weigher.untouched[descriptors.ASPECTS.index(descriptor)]
        features, sites = within_class(features, sample.labels), sample.domains.unique()
        means = torch.stack([features[sample.domains == site].mean(dim=0) for site in sites])
        pair = divmod(int(torch.cdist(means, means).argmax()), len(sites))
        counts = [
            sample.labels[sample.domains == site].bincount(minlength=len(sample.labels)) for site in pair
        ]
        is_of_class, rows = sample.labels == torch.minimum(*counts).argmax(), []
        for site, other in (pair, pair[::-1]):
            ranks = (features @ (means[site] - means[other])).argsort().argsort()
            scores = (ranks + len(sample) * is_of_class) * (sample.domains == site)
            rows += scores.topk(EXAMPLES).indices.tolist()
        return self._images.rows[rows].tolist()
