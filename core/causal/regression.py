"""Least squares from means and covariances, for many data sets at once.

A least-squares fit and its error depend on the rows only through their means and covariances.
For Gaussian rows those can be drawn directly, with exactly the distribution that real rows would
give. One draw then serves every choice of dimensions to augment.
"""

from typing import NamedTuple

import numpy as np

from .scm import Array, Linear


class Moments(NamedTuple):
    """The moments of a data set's columns: the inputs, then the target. The first axis is the repeat."""

    mean: Array
    covariance: Array


class Training(NamedTuple):
    """A training set, and U[-1, 1] noise for each of its inputs."""

    data: Moments
    noise: Moments
    between: Array  # This is the covariance of the noise (rows) with the data (columns).


class Fit(NamedTuple):
    weights: Array
    intercept: Array


def exact(values: Linear) -> Training:
    """What the moments tend to as the number of rows grows."""
    repeats, columns = values.mean.shape
    inputs = columns - 1
    # U[-1, 1] has a variance of 1/3.
    noise = Moments(np.zeros((repeats, inputs)), np.tile(np.eye(inputs) / 3, (repeats, 1, 1)))
    return Training(Moments(values.mean, values.covariance), noise, np.zeros((repeats, inputs, columns)))


def draw_test(population: Moments, rows: int, random: np.random.Generator) -> Moments:
    repeats, columns = population.mean.shape
    scatter = _wishart(repeats, columns, rows - 1, random)
    return _coloured(population, _square_root(population.covariance), scatter, rows, random)


def draw_training(population: Moments, rows: int, random: np.random.Generator) -> Training:
    """Draws the moments of a training set, which needs at least twice as many rows as columns.

    The uniform noise is really drawn. Along the directions that it spans, the Gaussian rows are
    independent normals; in all the others, their scatter is a Wishart matrix.
    """
    repeats, columns = population.mean.shape
    inputs = columns - 1
    noise = Moments(np.empty((repeats, inputs)), np.empty((repeats, inputs, inputs)))
    for repeat in range(repeats):
        uniform = random.uniform(-1, 1, (inputs, rows))
        mean = noise.mean[repeat] = uniform.mean(axis=1)
        noise.covariance[repeat] = uniform @ uniform.T / rows - mean[:, None] * mean
    along = random.standard_normal((repeats, inputs, columns))
    scatter = along.mT @ along + _wishart(repeats, columns, rows - 1 - inputs, random)
    root = _square_root(population.covariance)
    between = np.linalg.cholesky(noise.covariance) @ along @ root.mT / np.sqrt(rows)
    return Training(_coloured(population, root, scatter, rows, random), noise, between)


def fit(training: Training, ranges: Array, used: Array | None = None) -> Fit:
    """Adds U[-range, range] to each input, then regresses the target on the inputs where `used` is 1."""
    data, noise, between = training
    shared = ranges[..., None] * between
    covariance = noise.covariance * (ranges[..., None] * ranges[..., None, :])
    covariance += data.covariance[:, :-1, :-1]
    covariance += shared[..., :-1]
    covariance += shared[..., :-1].mT
    with_target = data.covariance[:, :-1, -1] + shared[..., -1]
    if used is not None:
        covariance, with_target = covariance * used * used[:, None], with_target * used
    # An input that is constant or left out gets the weight 0.
    diagonal = np.einsum("rii->ri", covariance)
    diagonal[diagonal == 0] = 1
    weights = np.linalg.solve(covariance, with_target[..., None])[..., 0]
    return Fit(weights, data.mean[:, -1] - np.vecdot(weights, data.mean[:, :-1] + ranges * noise.mean))


def mean_squared_error(model: Fit, data: Moments) -> Array:
    residual = np.concatenate([model.weights, -np.ones((len(model.weights), 1))], axis=1)
    return variance(residual, data.covariance) + (np.vecdot(residual, data.mean) + model.intercept) ** 2


def variance(weights: Array, covariance: Array) -> Array:
    """The variance of a weighted sum of the columns."""
    return np.vecdot(weights, (covariance @ weights[..., None])[..., 0])


def _wishart(repeats: int, size: int, freedom: int, random: np.random.Generator) -> Array:
    """The scatter matrix of `freedom` standard normal rows, by Bartlett's decomposition."""
    factor = np.tril(random.standard_normal((repeats, size, size)), -1)
    np.einsum("rii->ri", factor)[:] = np.sqrt(random.chisquare(freedom - np.arange(size), (repeats, size)))
    return factor @ factor.mT


def _square_root(covariance: Array) -> Array:
    """Cholesky's factor, with rows of zeros for constants."""
    constant = np.einsum("rii->ri", covariance) == 0
    filled = covariance + constant[..., None] * np.eye(constant.shape[1])
    return np.linalg.cholesky(filled) * ~constant[..., None]


def _coloured(
    population: Moments, root: Array, scatter: Array, rows: int, random: np.random.Generator
) -> Moments:
    drift = (root @ random.standard_normal((*population.mean.shape, 1)))[..., 0] / np.sqrt(rows)
    return Moments(population.mean + drift, root @ scatter @ root.mT / rows)
