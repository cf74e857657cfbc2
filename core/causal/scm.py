"""A graph as a linear Gaussian structural causal model (SCM) whose nodes are vectors.

A node without parents is N(0, I). Any other is the sum of its parents, each times a random matrix
and its arrow's strength, plus noise. So every node is a linear function of all the noises, and
both samples and exact covariances come from that one function.
"""

import hashlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..errors import LabError
from ..value import Value
from .graph import Graph

Array = NDArray[np.floating]
# Only the "intervened" world has the graph's interventions. The "new site" world draws the domain afresh.
World = Literal["observed", "intervened", "new site"]

MAX_NUMBERS = 15_000_000  # No array may hold more numbers than this.
MAX_SIGNAL_TO_NOISE = 1e5  # Beyond this ratio, rounding would erase the noise from the covariances.


class Settings(Value):
    """The simulator's settings. The defaults are those of the paper's Figure 5."""

    dimensions: int = Field(default=5, ge=1, le=10)
    noise: float = Field(default=0.1, ge=0.01, le=2)
    weight_scale: float = Field(default=0.1, ge=0.01, le=2)
    samples: int = Field(default=1000, ge=20, le=20_000)
    augmentation_range: float = Field(default=10.0, ge=0, le=20)
    new_domain_spread: float = Field(default=1.0, ge=0, le=10)
    repeats: int = Field(default=50, ge=2, le=5000)
    seed: int = Field(default=0, ge=0, le=2**32 - 1)


def generator(seed: int, *purpose: str) -> np.random.Generator:
    """A separate random stream for each purpose, so that editing one arrow changes no other draw."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr((seed, purpose)).encode()).digest()[:16]))


class Linear(NamedTuple):
    """Values as `mean + loadings @ standard normal noise`, with one model for each repeat."""

    mean: Array  # The shape is repeats × values.
    loadings: Array  # The shape is repeats × values × noises.

    @property
    def covariance(self) -> Array:
        return self.loadings @ self.loadings.mT


class LinearSCM:
    """`repeats` models of one graph, each with its own matrices."""

    def __init__(self, graph: Graph, settings: Settings, repeats: int = 1) -> None:
        self.graph, self.settings, self.repeats = graph, settings, repeats
        self._dag = graph.digraph()
        size = settings.dimensions
        self.width = size * len(graph.nodes)
        if repeats * self.width**2 > MAX_NUMBERS:
            raise LabError(
                f"{len(graph.nodes)} nodes of {size} dimensions are too many for {repeats:,} repeats. "
                f"Use at most {MAX_NUMBERS // self.width**2:,} repeats, or fewer dimensions."
            )
        order = nx.lexicographical_topological_sort(self._dag)
        self._rows = {name: slice(index * size, (index + 1) * size) for index, name in enumerate(order)}
        self._weights = np.zeros((repeats, self.width, self.width))
        for edge in graph.edges:
            matrices = generator(settings.seed, "arrow", *edge.ends).standard_normal((repeats, size, size))
            self.matrices(*edge.ends)[:] = matrices * settings.weight_scale * edge.strength

    def matrices(self, source: str, target: str) -> Array:
        return self._weights[:, self._rows[target], self._rows[source]]

    def values(self, names: Sequence[str], world: World = "intervened") -> Linear:
        """The named nodes' dimensions, one node after another."""
        size = self.settings.dimensions
        # The last column multiplies the constant 1, and so holds the means.
        table = np.zeros((self.repeats, self.width, self.width + 1))
        nodes = {node.name: node for node in self.graph.nodes}
        for name, rows in self._rows.items():
            node, spread = nodes[name], 1.0
            if world == "new site" and node.role == "domain":
                spread = self.settings.new_domain_spread
            elif world == "intervened" and node.treatment == "fixed":
                table[:, rows, -1], spread = node.value, 0.0
            elif self._dag.in_degree(name) and not (world == "intervened" and node.intervened):
                table[:, rows] = self._weights[:, rows, : rows.start] @ table[:, : rows.start]
                spread = self.settings.noise
            table[:, rows, rows] = spread * np.eye(size)
            if np.abs(table[:, rows, :-1]).max() > MAX_SIGNAL_TO_NOISE * self.settings.noise:
                raise LabError(
                    f"The values of {name} grow too large to compute with, as each arrow multiplies them. "
                    "Lower the weight scale or the arrows’ strengths, or raise the noise."
                )
        chosen = table[:, [row for name in names for row in range(self.width)[self._rows[name]]]]
        return Linear(chosen[..., -1], chosen[..., :-1])

    def effect_of(self, name: str, observed: Linear) -> Array:
        """How far each of some observed values moves when each dimension of this node is raised by 1."""
        spread = self.settings.noise if self._dag.in_degree(name) else 1
        return observed.loadings[..., self._rows[name]] / spread

    def sample(self, names: Sequence[str], world: World = "intervened") -> dict[str, Array]:
        """An array of rows × dimensions for each node, from the first repeat's model.

        Every world gets the same noise, so that its rows can be compared with another's.
        """
        shape = (self.settings.samples, self.settings.dimensions)
        noise = np.hstack(
            [generator(self.settings.seed, "noise", one).standard_normal(shape) for one in self._rows]
        )
        mean, loadings = self.values(names, world)
        return dict(zip(names, np.hsplit(mean[0] + noise @ loadings[0].T, len(names)), strict=True))
