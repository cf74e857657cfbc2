"""What the home folder holds, and clearing whatever in it can be made again."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from .. import hosting
from ..data import mapped, snapshots
from ..data.imports import library, opening
from ..errors import LabError
from ..paths import home
from . import leftovers, new_sites, store


@dataclass(frozen=True)
class Share:
    title: str
    size: int
    can_go: bool = False


def shares() -> list[Share]:
    """Splits the whole of the home folder by what it holds."""
    hosting.refuse_visitors("see what its disk holds")
    entries = library.entries()
    caches = [folder for entry in filter(_can_be_read_again, entries) for folder in entry.caches]
    only_copies = [folder for entry in entries for folder in entry.caches if folder not in caches]
    left_over = leftovers.folders()
    sites = [folder for folder in home("sites").iterdir() if folder not in left_over]
    named = [
        Share("Decoded pictures and their features", _size(*caches), can_go=True),
        Share("Features of benchmarks and worlds", _size(*_features()), can_go=True),
        Share("Pictures that no data set or run uses", _size(*left_over), can_go=True),
        Share("Decoded pictures whose files are gone", _size(*only_copies)),
        Share(
            "Uploads and downloaded data sets", _size(*(one.folder / library.OWN_FILES for one in entries))
        ),
        Share("Pictures of new sites, which go with their runs", _size(*sites)),
        Share("Pictures dropped on the Augmentations page", _size(*snapshots.every())),
        Share("Trained models", _size(home() / "models")),
        Share("Runs", _size(*home().glob("runs.sqlite*"))),
    ]
    rest = Share("Graphs, lessons and the rest", _size(home()) - sum(one.size for one in named))
    return [share for share in (*named, rest) if share.size > 0]


def clear(*, dropped_too: bool = False) -> int:
    """Gives the bytes that were freed."""
    hosting.refuse_visitors("clear its caches")
    if store.active():
        raise LabError("A run is using the caches. Wait until it has finished, or cancel it.")
    places = [home() / name for name in ("datasets", "sites", "cache", "models")] + snapshots.every()
    before = _size(*places)
    if dropped_too:
        snapshots.delete_all()
    for folder in _features():
        mapped.remove(folder)
    for entry in filter(_can_be_read_again, library.entries()):
        with suppress(Timeout), entry.lock().acquire(timeout=0):  # One that is being read is left alone.
            for folder in entry.caches:
                mapped.remove(folder)
    new_sites.forget_waiting()
    leftovers.remove()
    return max(0, before - _size(*places))


def in_words(size: int) -> str:
    if size < 10**5:
        return "under 0.1 MB"
    return f"{size / 1e9:,.1f} GB" if size >= 10**9 else f"{size / 1e6:,.1f} MB"


def _can_be_read_again(entry: library.Entry) -> bool:
    return bool(entry.caches) and not isinstance(entry, library.Damaged) and opening.can_be_read_again(entry)


def _features() -> list[Path]:
    return [*home().glob("cache/*/*features")]


def _size(*paths: Path) -> int:
    total = 0
    for path in paths:
        for file in path.rglob("*") if path.is_dir() else [path]:
            with suppress(OSError):
                total += 0 if file.is_dir() else file.lstat().st_size
    return total
