"""Which device trains, at which precision, and how many networks at once."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch

from ..errors import LabError
from .plan import Plan

# These have no dropout, so they need not take turns with the global generator.
SMALL_NETWORKS = ("mlp", "wide-mlp", "cnn", "wide-cnn", "frozen")
# Beyond this, the lanes wait for Python's interpreter lock.
MAX_LANES = 6

_GLOBAL_GENERATOR = threading.Lock()


def resolve(requested: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if requested == "auto":
        return next(name for name, is_present in present.items() if is_present)
    if not present[requested]:
        kind = {"cuda": "CUDA graphics card", "mps": "Apple GPU"}[requested]
        raise LabError(f"PyTorch finds no {kind} on this computer. Choose the device auto or cpu.")
    return requested


def describe(device: str) -> str:
    return torch.cuda.get_device_name() if device == "cuda" else {"cpu": "CPU", "mps": "Apple GPU"}[device]


def has_fast_bfloat16(device: torch.device) -> bool:
    """Read from the hardware and never timed: a timing could differ between two runs of one seed."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Elsewhere bfloat16 is emulated, and slower than float32.
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def reduced_precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if has_fast_bfloat16(device) else nullcontext()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Lends out the global generator, the only one that new weights and dropout take, to one thread."""
    gpus = [device] if device.type in ("cuda", "mps") else []
    with _GLOBAL_GENERATOR, torch.random.fork_rng(gpus, device_type=device.type if gpus else "cpu"):
        torch.manual_seed(seed)
        yield


@contextmanager
def lanes(device: str, plan: Plan) -> Iterator[tuple[ThreadPoolExecutor, int]]:
    """Threads to train in, and how many.

    A small network gains little from a second core, and stalls whenever another program takes one.
    So on a CPU each core trains a network of its own.
    """
    cores = torch.get_num_threads()
    side_by_side = device == "cpu" and plan.network in SMALL_NETWORKS
    count, threads_each = (min(cores, MAX_LANES), 1) if side_by_side else (1, cores)
    try:
        with (
            torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True),
            ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(threads_each,)) as pool,
        ):
            yield pool, count
    finally:
        torch.set_num_threads(cores)
