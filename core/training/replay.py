"""A training step as a CUDA graph. On a small network, launching kernels takes longer than running them."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

# What changes from step to step. A recording needs a tensor, because it would keep a float as it first was.
Number = float | Tensor
# cuDNN and cuBLAS set themselves up in the first steps, in ways that cannot be recorded.
STEPS_BEFORE_RECORDING = 2


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """The default stream cannot be recorded. One will do, and each costs cuBLAS a workspace."""
    return torch.cuda.Stream(device)


class Replayed:
    """`step` must take tensors of one shape throughout, work in place, and read nothing back."""

    def __init__(self, step: Callable[..., None], device: torch.device):
        self._step, self._device = step, device
        self._graph = torch.cuda.CUDAGraph()
        self._slots: list[Tensor] = []
        self._calls = 0

    def __call__(self, *arguments: Number) -> None:
        if not self._slots:
            self._slots = [
                torch.empty_like(one) if isinstance(one, Tensor) else torch.empty((), device=self._device)
                for one in arguments
            ]
        for slot, one in zip(self._slots, arguments, strict=True):
            slot.copy_(one) if isinstance(one, Tensor) else slot.fill_(one)
        self._calls += 1
        side = _side_stream(self._device)
        if self._calls <= STEPS_BEFORE_RECORDING:
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                self._step(*self._slots)
            torch.cuda.current_stream().wait_stream(side)
            return
        if self._calls == STEPS_BEFORE_RECORDING + 1:
            with torch.cuda.graph(self._graph, stream=side, capture_error_mode="thread_local"):
                self._step(*self._slots)
        self._graph.replay()
