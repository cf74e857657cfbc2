"""What the home folder holds, and clearing whatever in it can be made again."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from .. import hosting
from ..data import mapped, sites
from ..data.imports import library, opening, quota
from ..errors import LabError
from ..paths import home
from . import store


@dataclass(frozen=True)
class Share:
    title: str
    size: int
    can_go: bool = False


def shares() -> list[Share]:
    """Together they are the whole of the home folder."""
    hosting.refuse_visitors("see what its disk holds")
    entries = library.entries()
    caches = [folder for entry in filter(_can_be_read_again, entries) for folder in entry.caches]
    only_copies = [folder for entry in entries for folder in entry.caches if folder not in caches]
    named = [
        Share("Decoded images and their features", _size(*caches), can_go=True),
        Share("Features of benchmarks and worlds", _size(*_features()), can_go=True),
        Share("Leftovers of imports that were cut short", _size(*_leftovers()), can_go=True),
        Share("Decoded images whose files are gone", _size(*only_copies)),
        Share(
            "Uploads and downloaded data sets", _size(*(one.folder / library.OWN_FILES for one in entries))
        ),
        Share("Pictures of new sites, which go with their runs", _size(home() / "sites")),
        Share("Trained models", _size(home() / "models")),
        Share("Runs", _size(*home().glob("runs.sqlite*"))),
    ]
    rest = Share(
        "Graphs, lessons, dropped pictures and the rest", _size(home()) - sum(one.size for one in named)
    )
    return [share for share in (*named, rest) if share.size > 0]


def clear() -> int:
    """Gives the bytes that were freed."""
    hosting.refuse_visitors("clear its caches")
    if any(run.status in store.ACTIVE for run in store.newest_first()):
        raise LabError("A run is using the caches. Wait until it has finished, or cancel it.")
    places = [home() / name for name in ("datasets", "sites", "cache")]
    before = _size(*places)
    for folder in (*_features(), *_leftovers()):
        mapped.remove(folder)
    for entry in filter(_can_be_read_again, library.entries()):
        with suppress(Timeout), entry.lock().acquire(timeout=0):  # One that is being read is left alone.
            for folder in entry.caches:
                mapped.remove(folder)
    sweep()
    return max(0, before - _size(*places))


def sweep() -> None:
    """Finishes the deletions that Windows refused, because the pixels were still in use."""
    library.sweep()
    sites.sweep()


def in_words(size: int) -> str:
    return (
        f"{size / 1e9:,.1f} GB"
        if size >= 10**9
        else f"{size / 1e6:,.1f} MB"
        if size >= 10**5
        else "under 0.1 MB"
    )


def _can_be_read_again(entry: library.Entry) -> bool:
    return bool(entry.caches) and not isinstance(entry, library.Damaged) and opening.can_be_read_again(entry)


def _features() -> list[Path]:
    return [*home().glob("cache/*/*features")]


def _leftovers() -> list[Path]:
    """An import has no entry until it has finished, so only an old folder without one is left over."""
    found = []
    for folder in home("datasets").glob("data-*"):
        with suppress(OSError):
            if not (folder / "entry.json").exists() and folder.stat().st_mtime + quota.DAY < time.time():
                found.append(folder)
    return found


def _size(*paths: Path) -> int:
    total = 0
    for path in paths:
        for file in path.rglob("*") if path.is_dir() else [path]:
            with suppress(OSError):
                total += 0 if file.is_dir() else file.lstat().st_size
    return total
