"""The generators that all threads share, which code from outside SDA Lab draws from."""

import random
import threading
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

# Whoever seeds a global generator holds this. A training that holds it may go on to call a user's transform.
LOCK = threading.RLock()
# A function that was imported by name, as in `from random import uniform`, is a method of one of these.
SHARED = (random.random.__self__, np.random.rand.__self__, torch.default_generator)  # type: ignore[attr-defined]


def place_of(thing: object) -> int | None:
    """The place of an object among the shared generators, if it is one of them."""
    return next((place for place, generator in enumerate(SHARED) if thing is generator), None)


def seeded_map(function: Callable[[Tensor], Tensor], images: Tensor, seeds: Iterable[int]) -> list[Tensor]:
    """Seeds the generators of torch's CPU, NumPy and Python for each image, and restores them at the end."""
    with LOCK:
        of_torch, of_numpy, of_python = torch.get_rng_state(), np.random.get_state(), random.getstate()
        try:
            results = []
            for image, seed in zip(images, seeds, strict=True):
                # torch.manual_seed would also seed the graphics cards, whose dropout would then repeat.
                torch.default_generator.manual_seed(seed)
                np.random.seed(seed)
                random.seed(seed)
                results.append(function(image))
            return results
        finally:
            torch.set_rng_state(of_torch)
            np.random.set_state(of_numpy)
            random.setstate(of_python)
