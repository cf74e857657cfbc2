"""What a kernel is. Each is registered under its name in the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

# Draws what a kernel needs beside its strength, a row per image, for a batch of the given shape.
ExtraDraw = Callable[[torch.Size, torch.Generator], Tensor]
Function = TypeVar("Function", bound=Callable[..., Tensor])


@dataclass(frozen=True)
class Kernel:
    """`function(images, values[, extra])` gives new images or, if geometric, where to read them from."""

    function: Callable[..., Tensor]
    values: int
    extra: ExtraDraw | None
    geometric: bool


KERNELS: dict[str, Kernel] = {}


def kernel(
    *, values: int = 1, extra: ExtraDraw | None = None, geometric: bool = False
) -> Callable[[Function], Function]:
    """`values` is how many numbers each image draws from the step's range."""

    def register(function: Function) -> Function:
        KERNELS[function.__name__] = Kernel(function, values, extra, geometric)
        return function

    return register


def per_image(values: Tensor) -> Tensor:
    """(N, K) as (N, K, 1, 1), to broadcast over images."""
    return values[:, :, None, None]
