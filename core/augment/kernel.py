"""What a kernel is. Each is registered under its name in the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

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
    # Each image draws this many numbers from the step's range.
    values: int = 1
    extra: ExtraDraw | None = None
    geometric: bool = False
    fit: Fit | None = None
    # If any geometric step of a recipe has this, the image's edge fills the corners in place of black.
    fills_with_edge: bool = False

    def draw(
        self,
        shape: torch.Size,
        span: tuple[float, float],
        generator: torch.Generator = torch.default_generator,
        table: Tensor | None = None,
    ) -> list[Tensor]:
        """The values, uniform over the span, and any extra. `table` is what the kernel's `fit` gave."""
        low, high = span
        values = low + (high - low) * torch.rand(shape[0], self.values, generator=generator)
        if table is not None:
            return [values, table[torch.randint(len(table), shape[:1], generator=generator)]]
        return [values, self.extra(shape, generator)] if self.extra else [values]


KERNELS: dict[str, Kernel] = {}


def kernel(**settings: Any) -> Callable[[Function], Function]:
    """Registers a function under its name, with these fields of `Kernel`."""

    def register(function: Function) -> Function:
        KERNELS[function.__name__.replace("_", "-")] = Kernel(function, **settings)
        return function

    return register


def draw_position(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """Draws how far right and how far down each image's position is, from 0 to 1."""
    return torch.rand(shape[0], 2, generator=generator)


def per_image(values: Tensor) -> Tensor:
    """(N, K) as (N, K, 1, 1), to broadcast over images."""
    return values[:, :, None, None]
