"""What a kernel is. Each is registered under its name in the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

# An extra draw gives what a kernel needs beside its strength, a row per image, for a batch of that shape.
ExtraDraw = Callable[[torch.Size, torch.Generator], Tensor]
# A fit turns example images of the training domains, as floats, into a table with any number of rows.
Fit = Callable[[Tensor], Tensor]
Function = TypeVar("Function", bound=Callable[..., Tensor])


@dataclass(frozen=True)
class Kernel:
    """`function(images, values[, extra])` gives new images or, if geometric, where to read them from.

    It may overwrite `images`. If the kernel has a `fit`, each image draws one row of the fitted table as its
    `extra`. A kernel that needs a second image therefore fits a table of the examples themselves.
    """

    function: Callable[..., Tensor]
    values: int
    extra: ExtraDraw | None
    geometric: bool
    fit: Fit | None
    fills_with_edge: bool


KERNELS: dict[str, Kernel] = {}


def kernel(
    *,
    values: int = 1,
    extra: ExtraDraw | None = None,
    geometric: bool = False,
    fit: Fit | None = None,
    fills_with_edge: bool = False,
) -> Callable[[Function], Function]:
    """`values` is how many numbers each image draws from the step's range.

    If any geometric step of a recipe `fills_with_edge`, the image's edge fills the corners in place of black.
    """

    def register(function: Function) -> Function:
        name = function.__name__.replace("_", "-")
        KERNELS[name] = Kernel(function, values, extra, geometric, fit, fills_with_edge)
        return function

    return register


def draw_position(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """Draws how far right and how far down each image's position is, from 0 to 1."""
    return torch.rand(shape[0], 2, generator=generator)


def per_image(values: Tensor) -> Tensor:
    """(N, K) as (N, K, 1, 1), to broadcast over images."""
    return values[:, :, None, None]
