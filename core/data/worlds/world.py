"""A world: a graph whose features are bound to looks, and the few numbers that make it a data set."""

import json
from typing import Literal, Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...causal.graph import ROLE_CAPTIONS, Graph, Look
from ...errors import LabError
from ...value import Value
from ..images import Indices
from .looks import LOOKS

DOMAINS, TEST = ("A", "B", "C"), "test"
# A feature varies by this much on its own, on a scale where the domains lie at -1, 0 and 1.
JITTER = 0.12
TEST_SPREAD = 1.2

Values = NDArray[np.float64]


class World(Value):
    version: Literal[1] = 1
    graph: Graph
    # The domain and the label each have this correlation with their causes.
    confounding: float = Field(default=0.9, ge=0, le=1)
    classes: int = Field(default=10, ge=2, le=10)
    images_per_domain: int = Field(default=600, ge=10, le=5000)
    # This multiplies the usual distance between the domains' looks.
    effect: float = Field(default=1, gt=0, le=1.5)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for role in ("domain", "label"):
            if len(self.graph.with_role(role)) != 1:
                raise LabError(
                    "To generate pictures, the graph needs exactly one node with the role "
                    f"{ROLE_CAPTIONS[role]}."
                )
        if len(set(self.looks.values())) < len(self.looks):
            raise LabError("Two features are bound to the same look. Give each its own.")
        return self

    @classmethod
    def from_file(cls, content: bytes) -> Self:
        return cls.from_users_file(content, "a world", "graph")

    def to_file(self) -> str:
        return (
            json.dumps(self.model_dump(mode="json", exclude_none=True), indent=1, ensure_ascii=False) + "\n"
        )

    @property
    def domain(self) -> str:
        return self.graph.with_role("domain")[0]

    @property
    def label(self) -> str:
        return self.graph.with_role("label")[0]

    @property
    def looks(self) -> dict[str, Look]:
        """The look of each feature that has one, by the feature's name."""
        return {node.name: node.shows for node in self.graph.nodes if node.shows and node.role == "feature"}

    @property
    def planted(self) -> tuple[str, ...]:
        """The augmentations that undo those looks which still reveal the domain once the label is known."""
        dag = self.graph.influences(intervened=True)
        if not self.confounding:
            dag.remove_edges_from([*dag.in_edges(self.domain), *dag.in_edges(self.label)])
        marks = (
            look
            for node, look in self.looks.items()
            if not nx.is_d_separator(dag, {node}, {self.domain}, {self.label})
        )
        return tuple(LOOKS[look].undone_by for look in marks)

    def draw(
        self, count: int, rng: np.random.Generator, *, is_test: bool
    ) -> tuple[Indices, Indices, dict[Look, Values]]:
        """Each image's domain, label and looks. In the test, the domain is cut off from its causes."""
        dag = self.graph.influences(intervened=True)
        values: dict[str, Values] = {}
        bins = {}
        for name in nx.lexicographical_topological_sort(dag):
            node, own = self.graph.node(name), rng.standard_normal(count)
            strengths = {cause: dag.edges[cause, name]["strength"] for cause in dag.predecessors(name)}
            caused = sum((strength * values[cause] for cause, strength in strengths.items()), np.zeros(count))
            if name in (self.domain, self.label):
                kinds = len(DOMAINS) if name == self.domain else self.classes
                tie = self.confounding * min(np.hypot.reduce([0, *strengths.values()]), 1)
                score = tie * caused / (caused.std() or 1) + (1 - tie**2) ** 0.5 * own + 1e-9 * own
                bins[name] = score.argsort().argsort() * kinds // count
                values[name] = 2 * bins[name] / (kinds - 1) - 1
            else:
                spread = JITTER if strengths else 0.6
                values[name] = caused / max(sum(map(abs, strengths.values())), 1) + spread * own
            if node.treatment == "fixed":
                values[name] = np.full(count, node.value)
            if name == self.domain and is_test:
                values[name] = rng.uniform(-TEST_SPREAD, TEST_SPREAD, count)
        looks = {look: (self.effect * values[node]).clip(-2, 2) for node, look in self.looks.items()}
        if "mirror" in looks:
            # An image is mirrored or not, so the size of the effect does not apply.
            looks["mirror"] /= self.effect
        return bins[self.domain], bins[self.label], looks
