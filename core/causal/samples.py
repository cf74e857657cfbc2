"""Rows of observed, intervened and augmented data, to look at or to download. The graph needs no roles."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import LabError
from ..words import listing, spreadsheet_text
from .edits import change_node
from .features import features
from .graph import Graph
from .scm import Array, LinearSCM, Settings, generator

MAX_CELLS = 6_000_000


class Cloud(NamedTuple):
    title: str
    across: Array
    up: Array
    correlation: float | None  # There is no correlation if either node is constant.

    @property
    def chance(self) -> float:
        """The correlation that independent nodes exceed by chance about once in a hundred draws."""
        return float(2.58 / np.sqrt(len(self.across)))

    @property
    def tied(self) -> bool:
        return abs(self.correlation or 0) > self.chance


def variables(graph: Graph) -> list[str]:
    """Every node but the inputs that only repeat their features."""
    bundles = features(graph).bundles
    return [name for name in graph.names if name not in bundles]


def telling_pair(graph: Graph) -> tuple[str, str]:
    """A feature of the domain and the label or, without those roles, the first and last nodes."""
    names = variables(graph)
    up = [*graph.with_role("label"), names[-1]][0]
    return next((name for name in (*features(graph).of_domain, *names) if name != up), up), up


@dataclass(frozen=True)
class Samples:
    """Rows drawn from a graph. If it marks no intervention, or no augmentation, `focus` gets one."""

    graph: Graph
    settings: Settings
    focus: str

    @property
    def intervened(self) -> list[str]:
        return [node.name for node in self.graph.nodes if node.intervened] or [self.focus]

    @property
    def augmented(self) -> list[str]:
        return features(self.graph).augmented or [self.focus]

    @property
    def most_rows(self) -> int:
        """The largest sample size that `table` takes."""
        return MAX_CELLS // (3 * len(variables(self.graph)) * self.settings.dimensions)

    def table(self) -> pd.DataFrame:
        """All rows. The first column names the kind of data, and each dimension of each node has another."""
        names, size = variables(self.graph), self.settings.dimensions
        if self.settings.samples > self.most_rows:
            raise LabError(f"That table would be too large. Lower the sample size to {self.most_rows:,}.")
        columns = [spreadsheet_text(f"{name}[{dim + 1}]") for name in names for dim in range(size)]
        parts = {
            kind: pd.DataFrame(np.hstack(list(rows.values())), columns=columns)
            for kind, rows in self._draw(self._model(), names).items()
        }
        return pd.concat(parts, names=["data"]).reset_index(level="data").reset_index(drop=True)

    def clouds(self, against: str) -> list[Cloud]:
        """The focus and another node, each along the direction that is most correlated in observed data."""
        if against == self.focus:
            raise LabError("Choose two different nodes to plot.")
        model, size, pair = self._model(), self.settings.dimensions, [self.focus, against]
        covariance = model.values(pair, "observed").covariance[0]
        # The canonical directions are the leading singular vectors, once each node has been whitened.
        first, second = (
            np.linalg.inv(np.linalg.cholesky(covariance[part, part]))
            for part in (slice(size), slice(size, None))
        )
        left, _, right = np.linalg.svd(first @ covariance[:size, size:] @ second.T)
        titles = {
            "observed": "Observed",
            "intervened": f"Intervened on {listing(self.intervened)}",
            "augmented": f"Augmented {listing(self.augmented)}",
        }
        clouds = []
        for kind, rows in self._draw(model, pair).items():
            across, up = rows[self.focus] @ (left[:, 0] @ first), rows[against] @ (right[0] @ second)
            varies = all(np.ptp(rows[name]) for name in pair)
            correlation = float(np.corrcoef(across, up)[0, 1]) if varies else None
            clouds.append(Cloud(titles[kind], across, up, correlation))
        return clouds

    def _model(self) -> LinearSCM:
        graph = self.graph
        if not any(node.intervened for node in graph.nodes):
            graph = change_node(graph, self.focus, treatment="noise")
        return LinearSCM(graph, self.settings)

    def _draw(self, model: LinearSCM, names: list[str]) -> dict[str, dict[str, Array]]:
        observed, reach = model.sample(names, "observed"), self.settings.augmentation_range
        gains, augmented = features(self.graph).gains, dict(observed)
        for name in set(self.augmented).intersection(names):
            random = generator(self.settings.seed, "augment", name)
            noise = random.uniform(-reach, reach, observed[name].shape)
            # The noise is added to the input, which holds the feature times its gain.
            augmented[name] = observed[name] + noise / gains.get(name, 1)
        return {"observed": observed, "intervened": model.sample(names, "intervened"), "augmented": augmented}


def about_clouds(clouds: list[Cloud]) -> str:
    def level(cloud: Cloud) -> str:
        if cloud.correlation is None:
            return "none (a fixed value cannot vary with anything)"
        return f"{cloud.correlation:z.2f}"

    observed, intervened, augmented = map(level, clouds)
    return (
        f"The correlation is {observed} in observed data, {intervened} after intervening and {augmented} "
        f"after augmenting. With this many rows, chance alone gives up to about ±{clouds[0].chance:.2f}."
    )
