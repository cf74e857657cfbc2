"""Finds a data set: a benchmark, an entry of the library, or a path."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .. import hosting
from ..errors import LabError
from ..paths import home
from ..words import listing
from . import blood, holds, pacs, sharing
from .images import Dataset
from .imports import library
from .imports.source import Progress, Reading, quietly
from .mnist import Colouring, colored_mnist, digit_collections, rotated_mnist
from .names import BLOOD, COLORED, DIGITS, ROTATED, family


@dataclass(frozen=True)
class Benchmark:
    title: str
    description: str
    # A benchmark is built from a seed, and from the settings that follow a colon in its name.
    build: Callable[[int, str], Dataset]


BENCHMARKS = {
    ROTATED: Benchmark(
        "Rotated MNIST",
        "Handwritten digits. Each site turns them by its own angle and has its own mix of digits.",
        lambda seed, _: rotated_mnist(seed),
    ),
    COLORED: Benchmark(
        "Colored MNIST",
        "Is the digit below five? Its colour follows the class in training, and goes against it in the test.",
        lambda seed, settings: colored_mnist(seed, Colouring.parse(settings)),
    ),
    DIGITS: Benchmark(
        "Digit collections",
        "Two real collections of handwritten digits: MNIST, and Alpaydin’s from the UCI repository.",
        lambda seed, _: digit_collections(seed),
    ),
}
# These data sets join the library when they are first asked for.
DOWNLOADS = {pacs.NAME: pacs.entry, BLOOD: blood.entry}


def titles(*also: str) -> dict[str, str]:
    """The titles, by name, of the benchmarks, the user's own data sets, and those that `also` names."""
    own = {entry.id: entry.title for entry in library.entries(pacs.NAME, *also)}
    return {name: benchmark.title for name, benchmark in BENCHMARKS.items()} | {BLOOD: blood.TITLE} | own


def coloured(colouring: Colouring) -> str:
    return f"{COLORED}:{colouring.text}".rstrip(":")


def open_dataset(name: str, seed: int = 0, progress: Progress = quietly) -> Dataset:
    """Opens a data set by the name that `locate` gave. `seed` draws a benchmark's or a world's pictures."""
    if benchmark := BENCHMARKS.get(family(name)):
        return benchmark.build(seed, name.partition(":")[2])
    if entry := library.get(name):
        return _open(entry, progress, seed)
    raise LabError(f"The data set “{name}” is not on this computer. It may have been deleted{or_private()}.")


def or_private() -> str:
    """Ends a sentence on why something is missing. To a visitor, what is not shared looks the same."""
    return ", or its owner has not shared it" if hosting.visitor() != hosting.HOST else ""


def locate(data: str, reading: Reading | None = None, progress: Progress = quietly) -> str:
    """The lasting name of what a user calls `data`. A path joins the library, once it has been read."""
    reading = reading or Reading()
    path = existing_path(data)
    if family(data) in (*BENCHMARKS, *DOWNLOADS) or not path:
        if reading != Reading():
            raise LabError(
                f"Choices of how files are read go with the path of your files, and “{data}” is none."
            )
        if family(data) in BENCHMARKS:
            return data
        return admit(DOWNLOADS[data](progress) if data in DOWNLOADS else find_entry(data), progress)
    with library.importing(path):
        return admit(library.for_path(path, reading), progress)


def admit(entry: library.Entry, progress: Progress) -> str:
    """Gives the entry's id. A new entry is saved only if its pictures can be read."""
    is_new = library.get(entry.id) is None
    with holds.holding(entry.id):
        try:
            _open(entry, progress)
        except BaseException:
            if is_new:
                library.delete(entry)
            raise
        return (library.save(entry) if is_new else entry).id


def find_entry(name_or_title: str) -> library.Entry:
    if entry := library.stored(name_or_title):
        return entry
    is_alias = name_or_title.startswith(sharing.ALIAS)
    titled = [
        entry
        for entry in library.entries()
        if entry.title == name_or_title or (is_alias and sharing.alias(entry.id) == name_or_title)
    ]
    # Each visitor to a shared server names their data sets without knowing of the others'.
    titled = [entry for entry in titled if entry.owner == hosting.visitor()] or titled
    if len(titled) > 1:
        ids = listing((entry.id for entry in titled), "or")
        raise LabError(f"{len(titled)} data sets are called “{name_or_title}”. Give the id: {ids}.")
    if titled:
        return titled[0]
    raise LabError(
        f"There is no data set called “{name_or_title}”, and no file or folder at that path. Choose "
        f"{listing([*BENCHMARKS, *DOWNLOADS, 'one that `sda-lab data` lists'], 'or')}."
    )


def feature_folder(dataset: Dataset, for_test: bool) -> Path:
    """The folder of a data set's cached features.

    For an import it lies beside the pixels, so that it goes when they change or are deleted.
    """
    part = "test-features" if for_test and dataset.test.store is not dataset.pool.store else "features"
    return (dataset.imported.folder if dataset.imported else home("cache", dataset.fingerprint)) / part


def existing_path(text: str) -> Path | None:
    hosting.refuse_visitors("read its folders")
    try:
        return Path(text).expanduser().resolve(strict=True) if text.strip() else None
    except (OSError, ValueError, RuntimeError):
        return None


def _open(entry: library.Entry, progress: Progress, seed: int = 0) -> Dataset:
    # These modules are imported here, so that someone who only uses the benchmarks never waits for them.
    from .imports.opening import open_entry
    from .worlds import generate, saved

    if entry.is_world:
        return replace(generate.of_digits(saved.read(entry), seed), title=entry.title)
    return open_entry(entry, progress)
