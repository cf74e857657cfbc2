"""Which device trains, at which precision, and how many networks at once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch

from ..augment import global_generators
from ..errors import LabError

# With more threads training at once than this, they would wait for Python's interpreter lock.
MAX_LANES = 6
THREADS = torch.get_num_threads()
KINDS = {"cuda": "CUDA graphics card", "mps": "Apple GPU", "cpu": "CPU"}


def resolve(requested: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if requested == "auto":
        return next(name for name, is_present in present.items() if is_present)
    if not present[requested]:
        raise LabError(
            f"PyTorch finds no {KINDS[requested]} on this computer. Choose the device auto or cpu."
        )
    return requested


def describe(device: str) -> str:
    return torch.cuda.get_device_name() if device == "cuda" else KINDS[device]


def free_bytes(device: torch.device) -> int:
    """A CUDA card's free memory, with what PyTorch holds idle. Other devices have none of their own."""
    if device.type != "cuda":
        return 0
    idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + idle


def has_fast_bfloat16(device: torch.device) -> bool:
    """This is read from the hardware, because a timing could differ between two runs of one seed."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Other processors emulate bfloat16, which is slower than float32.
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def reduced_precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if has_fast_bfloat16(device) else nullcontext()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Lends the global generator to one thread, because new weights and backbones can use no other."""
    gpus = [device] if device.type in ("cuda", "mps") else []
    with global_generators.LOCK, torch.random.fork_rng(gpus, device_type=device.type if gpus else "cpu"):
        torch.manual_seed(seed)
        yield


def prepare_thread(device: str, takes_one_core: bool) -> None:
    """Each thread calls this before it trains."""
    torch.set_num_threads(1 if device == "cpu" and takes_one_core else THREADS)
    torch.backends.cudnn.benchmark, torch.backends.cudnn.deterministic = False, True


@contextmanager
def lanes(device: str, takes_one_core: bool) -> Iterator[tuple[ThreadPoolExecutor, int]]:
    """Gives a pool of threads to train in, and their number.

    Afterwards, torch's settings are as they were.
    """
    threads_before = torch.get_num_threads()
    count = min(THREADS, MAX_LANES) if device == "cpu" and takes_one_core else 1
    try:
        with (
            torch.backends.cudnn.flags(enabled=True, deterministic=True),
            ThreadPoolExecutor(count, initializer=prepare_thread, initargs=(device, takes_one_core)) as pool,
        ):
            yield pool, count
    finally:
        torch.set_num_threads(threads_before)
