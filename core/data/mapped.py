"""Deleting files that may be memory-mapped, which Windows refuses for as long as any process maps them.

A folder of pixels counts only while its record (about.json or site.json) is there. A record is never held
open, so it can always be deleted. Pixels that outlast their record are deleted by a later sweep.
"""

import gc
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from ..paths import home

Loaded = TypeVar("Loaded")

_forgetters: list[Callable[[], None]] = []


def remembered(load: Callable[..., Loaded]) -> Callable[..., Loaded]:
    """Keeps the last few results of a function that maps files, until `let_go`."""
    remembering = lru_cache(maxsize=4)(load)
    _forgetters.append(remembering.cache_clear)
    return remembering


def let_go() -> None:
    """Unmaps every file that this process is not using just now."""
    for forget in _forgetters:
        forget()
    gc.collect()


def remove(folder: Path) -> None:
    """Deletes as much of the folder as can be deleted now."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        let_go()
        shutil.rmtree(folder, ignore_errors=True)


def sweep(pattern: str, record: str, lock_of: Callable[[Path], FileLock]) -> None:
    """Deletes the folders that have pixels and no record. Whoever is still writing one holds its lock."""
    found = [pixels.parent for pixels in home().glob(f"{pattern}/pixels")]
    for folder in (one for one in found if not (one / record).exists()):
        with suppress(Timeout, OSError), lock_of(folder).acquire(timeout=0):
            if not (folder / record).exists():
                let_go()
                # A run that still maps the pixels keeps its features beside them, so the pixels go first.
                (folder / "pixels").unlink()
                shutil.rmtree(folder, ignore_errors=True)
