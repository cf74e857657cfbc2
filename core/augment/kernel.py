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
    """`function(images, values[, extra])` gives new images or, if geometric, where to read them from.

    It may overwrite `images`.
    """

    function: Callable[..., Tensor]
    values: int
    extra: ExtraDraw | None
    describe_extra: Callable[[Tensor], str] | None
    geometric: bool


KERNELS: dict[str, Kernel] = {}


def kernel(
    *,
    values: int = 1,
    extra: ExtraDraw | None = None,
    describe_extra: Callable[[Tensor], str] | None = None,
    geometric: bool = False,
) -> Callable[[Function], Function]:
    """`values` is how many numbers each image draws from the step's range."""

    def register(function: Function) -> Function:
        name = function.__name__.replace("_", "-")
        KERNELS[name] = Kernel(function, values, extra, describe_extra, geometric)
        return function

    return register


def draw_position(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """How far right and how far down, from 0 to 1."""
    return torch.rand(shape[0], 2, generator=generator)


def per_image(values: Tensor) -> Tensor:
    """(N, K) as (N, K, 1, 1), to broadcast over images."""
    return values[:, :, None, None]
