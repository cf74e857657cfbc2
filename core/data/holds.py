"""Marks what a living process is still working on, so that all else can be swept away.

The system frees a dead process's locks, so whatever a killed process held can be swept at once.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..paths import home
from . import mapped


def lock(name: str) -> FileLock:
    """One process or thread at a time may have it."""
    return FileLock(home("locks") / f"{name}.lock")


@contextmanager
def holding(name: str) -> Iterator[None]:
    """Any number of processes and threads may hold one name at once."""
    own = lock(f"held-{name}.{secrets.token_hex(6)}")
    try:
        with own:
            yield
    finally:
        with suppress(OSError):
            Path(own.lock_file).unlink()


def is_held(name: str) -> bool:
    for path in home("locks").glob(f"held-{name}.*.lock"):
        try:
            FileLock(path).acquire(timeout=0).lock.release()
        except Timeout:
            return True
    return False


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for pictures on their way in. The system's own temporary folder is small, and never swept."""
    with holding(name := f"tmp{secrets.token_hex(6)}"):
        try:
            yield home("cache", name)
        finally:
            mapped.remove(home() / "cache" / name)


def abandoned_scratch() -> list[Path]:
    # A home folder from an earlier release may have its drafts in hidden folders among the sites.
    folders = [*home().glob("cache/tmp*/"), *home().glob("sites/.*/")]
    return [folder for folder in folders if not is_held(folder.name)]
