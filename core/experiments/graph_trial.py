"""The trial that measures the graph of some domains. It decides nothing."""

from collections.abc import Hashable, Iterator

from ..augment.recipe import Recipe
from ..data.images import Dataset
from ..selection.measured_graph import MeasuredGraph
from ..trials.cost import Work
from ..trials.trial import DomainSizes, Hooks, Result, Trial, Underway


class Graphed(Result):
    graph: MeasuredGraph


class GraphTrial(Trial):
    result_type = Graphed

    recipe: Recipe

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield self, Work("guard", 3)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Graphed:
        from ..selection.guarded.graph_meter import GraphMeter

        images = dataset.training_images(self.domains)
        meter = GraphMeter(images, self.seed, lambda: hooks.watch((self,), Underway()))
        return Graphed(graph=meter.under(self.recipe))
