"""Data sets and backbones as plain files, which travel to a worker once and stay on its own disk."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...data.formats.view import View
from ...data.images import Dataset, ImageSet, Imported, Pixels
from ...training.pretrained import CONFIG, PREPROCESSOR, PROCESSOR, WEIGHTS, Pretrained, missing_files
from ...value import Value

PIECE_BYTES = 2**25
COLUMNS = ("rows", "labels", "domains", "groups")
# This file is written last, so that half a parcel is never opened.
SEAL = "whole"


class _About(Value):
    class_names: tuple[str, ...]
    domain_names: tuple[str, ...]
    fingerprint: str
    # The first shape is that of the pool's store. The test images may have a second store of their own.
    shapes: tuple[tuple[int, ...], ...]
    files: tuple[str, ...]
    view: View
    are_groups_copies: bool
    # A new site's pictures have this shape and this hash, which makes the parcel's name depend on them.
    unlabelled: tuple[tuple[int, ...], str] | None = None


@dataclass(frozen=True)
class Parcel:
    name: str
    # The files are arrays of bytes, which may be memory-mapped, and far larger than memory.
    files: dict[str, Pixels]

    def pieces(self) -> Iterator[tuple[str, int, bytes]]:
        """Each piece is (file, offset, content)."""
        for file, array in self.files.items():
            row_bytes = array[:1].nbytes
            rows = max(PIECE_BYTES // row_bytes, 1)
            for start in range(0, len(array), rows):
                yield file, start * row_bytes, array[start : start + rows].tobytes()
        yield SEAL, 0, b""


def of_dataset(dataset: Dataset) -> Parcel:
    pool, test = dataset.pool, dataset.test
    stores = [pool.store] if test.store is pool.store else [pool.store, test.store]
    new = dataset.unlabelled
    about = _About(
        class_names=dataset.class_names,
        domain_names=dataset.domain_names,
        fingerprint=dataset.fingerprint,
        shapes=tuple(store.shape for store in stores),
        files=tuple(dataset.imported.files if dataset.imported else ()),
        view=dataset.view,
        are_groups_copies=pool.are_groups_copies,
        unlabelled=None if new is None else (new.shape, hashlib.sha256(new.data).hexdigest()),
    )
    columns = io.BytesIO()
    for images in (pool, test):
        np.save(columns, np.stack([getattr(images, column) for column in COLUMNS]))
    small = {"about.json": about.model_dump_json().encode(), "columns": columns.getvalue()}
    return Parcel(
        hashlib.sha256(b"".join(small.values())).hexdigest()[:32],
        {name: np.frombuffer(content, np.uint8) for name, content in small.items()}
        | {f"pixels-{number}": store for number, store in enumerate(stores)}
        | ({} if new is None else {"unlabelled": new}),
    )


@lru_cache(maxsize=2)
def open_dataset(folder: Path) -> Dataset:
    """The data set holds what trials read, and no more."""
    about = _About.from_json((folder / "about.json").read_bytes())
    stores = [
        np.memmap(folder / f"pixels-{number}", np.uint8, "r", shape=shape)
        for number, shape in enumerate(about.shapes)
    ]
    with (folder / "columns").open("rb") as columns:
        pool, test = (
            replace(
                ImageSet(store, *np.load(columns, allow_pickle=False)),
                are_groups_copies=about.are_groups_copies,
            )
            for store in (stores[0], stores[-1])
        )
    # It is marked as an import, so that its cached features lie beside its pixels.
    files = about.files or [""] * max(map(len, stores))
    imported = Imported(files, np.empty(0, np.uint64), np.empty(0, np.float32), folder, view=about.view)
    dataset = Dataset(
        "", about.class_names, about.domain_names, pool, test, about.fingerprint, imported=imported
    )
    if about.unlabelled is None:
        return dataset
    return replace(
        dataset, unlabelled=np.memmap(folder / "unlabelled", np.uint8, "r", shape=about.unlabelled[0])
    )


def of_backbone(backbone: Pretrained) -> Parcel:
    """Workers often have no way to the hub, and never the user's folders."""
    paths = {}
    for name in (CONFIG, WEIGHTS, PREPROCESSOR, PROCESSOR):
        with suppress(FileNotFoundError):
            paths[name] = backbone.file(name)
    if not {CONFIG, WEIGHTS} <= paths.keys():
        raise missing_files(backbone.source)
    return Parcel(
        backbone.digest(),
        {name: np.memmap(path, np.uint8, "r") for name, path in paths.items() if path.stat().st_size},
    )
