"""Finds a data set by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ..errors import LabError
from ..words import listing
from .images import Dataset
from .mnist import rotated_mnist


@dataclass(frozen=True)
class Benchmark:
    title: str
    description: str
    build: Callable[[int], Dataset]


BENCHMARKS = {
    "rotated-mnist": Benchmark(
        "Rotated MNIST",
        "Handwritten digits. Each domain turns them by its own angle and has its own mix of digits.",
        rotated_mnist,
    ),
}


@lru_cache(maxsize=3)
def open_dataset(name: str, seed: int = 0) -> Dataset:
    """`seed` picks the images of a benchmark that is drawn at random."""
    if name not in BENCHMARKS:
        raise LabError(f"There is no data set called “{name}”. Choose {listing(BENCHMARKS, 'or')}.")
    return BENCHMARKS[name].build(seed)
