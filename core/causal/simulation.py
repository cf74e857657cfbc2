"""The paper's synthetic experiment on any graph: predict the label's sum, and test in a new domain."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import LabError
from . import regression
from .features import features, what_to_add
from .graph import Graph
from .regression import Moments, Training, fit, mean_squared_error, variance
from .scm import MAX_NUMBERS, Array, Linear, LinearSCM, Settings, World, generator

MAX_INPUTS = 120
MAX_NOISE_DRAWS = 300_000_000
MAX_DOMAIN_STEPS, MAX_LABEL_STEPS = 11, 6


class Estimate(NamedTuple):
    mean: float
    standard_error: float

    @classmethod
    def over_repeats(cls, values: Array) -> "Estimate":
        # `scores.Score.of` sums exactly, which takes over 100 times as long for 5,000 repeats.
        return cls(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))


class Score(NamedTuple):
    """One way of training, scored by mean squared error (MSE) in each repeat."""

    tests: Array  # These errors are measured in the new domain.
    trainings: Array  # These errors are measured on the training rows, without their augmentation.
    # These are the errors in the new domain that the same matrices would give with endless rows.
    exacts: Array
    weights: Array

    @property
    def test(self) -> Estimate:
        return Estimate.over_repeats(self.tests)

    @property
    def training(self) -> Estimate:
        return Estimate.over_repeats(self.trainings)

    @property
    def exact(self) -> float:
        return float(self.exacts.mean())

    def row(self) -> dict[str, float]:
        return {
            "mse": self.test.mean,
            "standard_error": self.test.standard_error,
            "exact_mse": self.exact,
            "training_mse": self.training.mean,
            "training_standard_error": self.training.standard_error,
        }


class Simulation:
    """Training data has the graph's interventions. Test data has none, and comes from a new domain.

    Each result is computed when it is first asked for, and all of them share the same draws.
    """

    def __init__(self, graph: Graph, settings: Settings | None = None) -> None:
        if missing := what_to_add(graph):
            raise LabError(f"There is nothing to predict yet. {' '.join(missing)}")
        self.graph, self.settings = graph, settings or Settings()
        self.features = features(graph)
        self._owner = np.repeat(list(self.features.gains), self.settings.dimensions)
        self._check_size()
        self._scm = LinearSCM(graph, self.settings, self.settings.repeats)
        self._training = self._draw_training("intervened")
        self._population = regression.exact(self._columns("new site")).data
        self._test = regression.draw_test(self._population, self.settings.samples, self._random("test"))

    @cached_property
    def erm(self) -> Score:
        """The score of empirical risk minimisation (ERM), which uses every feature and augments none."""
        return self._score(self.mask([]))

    @cached_property
    def label_features_only(self) -> Score:
        return self.using(self.features.of_label)

    def using(self, names: Collection[str]) -> Score:
        """The score of ERM on these features alone."""
        return self._score(self.mask([]), used=self.mask(names))

    def environments(self) -> Moments:
        """Draws observed data in environments that each shift the domain by a standard normal vector.

        There are more of them than the domain has dimensions, or a model could dodge all of their shifts.
        """
        values, settings, random = self._columns("observed"), self.settings, self._random("environments")
        effects = np.dstack([self._scm.effect_of(one, values) for one in self.graph.with_role("domain")])
        drawn, covariance = [], values.covariance
        for _ in range(2 * settings.dimensions + 2):
            shift = (effects @ random.standard_normal((settings.repeats, effects.shape[2], 1)))[..., 0]
            shifted = Moments(values.mean + shift, covariance)
            drawn.append(regression.draw_test(shifted, settings.samples, random))
        return Moments(*map(np.stack, zip(*drawn, strict=True)))

    @cached_property
    def without_interventions(self) -> Score | None:
        """ERM on observed data, if the graph has interventions."""
        if not any(node.intervened for node in self.graph.nodes):
            return None
        return self._score(self.mask([]), training=self._draw_training("observed"))

    @property
    def chosen(self) -> list[str]:
        """The features marked as augmented or, if there are none, all of the domain's."""
        return self.features.augmented or self.features.of_domain

    @cached_property
    def augmented(self) -> Score:
        """The score when every dimension of the chosen features is augmented."""
        return self._score(self.mask(self.chosen) * self.settings.augmentation_range)

    @cached_property
    def grid(self) -> dict[tuple[int, int], Score]:
        """The scores of Figure 5, keyed by how many domain and label dimensions are augmented.

        Each repeat picks those dimensions anew.
        """
        domain = self._growing_masks(self.features.of_domain, MAX_DOMAIN_STEPS, "domain")
        label = self._growing_masks(self.features.of_label, MAX_LABEL_STEPS, "label")
        return {
            (domain_dims, label_dims): self._score((ours + theirs) * self.settings.augmentation_range)
            for label_dims, theirs in label.items()
            for domain_dims, ours in domain.items()
        }

    @cached_property
    def by_strength(self) -> dict[float, Score]:
        """The score for each range of noise on the chosen features, from almost none to the set range."""
        widest = self.settings.augmentation_range or Settings().augmentation_range
        return {
            one: self._score(self.mask(self.chosen) * one)
            for one in np.geomspace(widest / 1000, widest, 16).tolist()
        }

    def reliance(self, score: Score) -> dict[str, Estimate]:
        """How far each feature moves the prediction in the new domain, as a standard deviation."""
        covariance = self._population.covariance[:, :-1, :-1]
        parts = {one: variance(score.weights * self.mask([one]), covariance) for one in self.features.gains}
        return {name: Estimate.over_repeats(np.sqrt(part.clip(0))) for name, part in parts.items()}

    def baselines(self) -> dict[str, Score]:
        scores = {
            "erm": self.erm,
            "label_features_only": self.label_features_only,
            "erm_without_interventions": self.without_interventions,
            "augmented_as_marked": self.augmented if self.features.augmented else None,
        }
        return {name: score for name, score in scores.items() if score}

    def grid_rows(self) -> list[dict[str, Any]]:
        return [
            {"domain_dims": domain_dims, "label_dims": label_dims, **score.row()}
            for (domain_dims, label_dims), score in self.grid.items()
        ]

    def _check_size(self) -> None:
        inputs, rows, repeats = len(self._owner), self.settings.samples, self.settings.repeats
        if inputs > MAX_INPUTS:
            raise LabError(
                f"The model would have {inputs} inputs, and the limit is {MAX_INPUTS}. "
                f"Lower the dimensions to {MAX_INPUTS // len(self.features.gains)}."
            )
        if rows < 2 * (inputs + 1):
            raise LabError(
                f"A model with {inputs} inputs needs a sample size of at least {2 * (inputs + 1)}."
            )
        most = min(MAX_NUMBERS // (12 * inputs**2), MAX_NOISE_DRAWS // (rows * inputs))
        if repeats > most:
            raise LabError(
                f"{repeats:,} repeats of {rows:,} rows and {inputs} inputs would take too long. "
                f"Use at most {most:,} repeats, or fewer dimensions."
            )

    def _random(self, *purpose: str) -> np.random.Generator:
        return generator(self.settings.seed, *purpose)

    def _columns(self, world: World) -> Linear:
        """The model's inputs, then the sum of the label's dimensions."""
        labels, size = self.graph.with_role("label"), self.settings.dimensions
        mean, loadings = self._scm.values([*self.features.gains, *labels], world)
        inputs = len(self._owner)
        mixing = np.zeros((inputs + 1, mean.shape[1]))
        mixing[:inputs, :inputs] = np.diag(np.repeat(list(self.features.gains.values()), size))
        mixing[inputs, inputs:] = 1
        return Linear(mean @ mixing.T, mixing @ loadings)

    def _draw_training(self, world: World) -> tuple[Training, Training]:
        exact = regression.exact(self._columns(world))
        return regression.draw_training(exact.data, self.settings.samples, self._random("training")), exact

    def mask(self, names: Collection[str]) -> Array:
        return np.isin(self._owner, list(names)).astype(float)

    def _growing_masks(self, names: list[str], steps: int, purpose: str) -> dict[int, Array]:
        columns = np.flatnonzero(self.mask(names))
        turn = np.full((self.settings.repeats, len(self._owner)), np.inf)
        in_order = np.tile(np.arange(len(columns)), (self.settings.repeats, 1))
        turn[:, columns] = self._random("order", purpose).permuted(in_order, axis=1)
        counts = np.linspace(0, len(columns), min(steps, len(columns) + 1)).round().astype(int).tolist()
        return {count: (turn < count).astype(float) for count in counts}

    def _score(
        self, ranges: Array, used: Array | None = None, training: tuple[Training, Training] | None = None
    ) -> Score:
        drawn, exact = training or self._training
        model = fit(drawn, ranges, used)
        return Score(
            tests=mean_squared_error(model, self._test),
            trainings=mean_squared_error(model, drawn.data),
            exacts=mean_squared_error(fit(exact, ranges, used), self._population),
            weights=model.weights,
        )
