"""The one type for pictures with a class and a site, which the code calls images, labels and domains."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import LabError
from ..words import listing
from .formats.view import View

Pixels = NDArray[np.uint8]
Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class ImageSet:
    """Some rows of `store`, which is (M, C, H, W) and may be memory-mapped. Taking a part copies no pixels.

    Images of one group (a source digit, a patient) are never split between training and validation.
    """

    store: Pixels
    rows: Indices
    labels: Indices
    domains: Indices
    groups: Indices
    # Where the user gave no groups, each picture forms one with its copies.
    are_groups_copies: bool = False
    # In a part that gives rare classes more than their share, these weights restore the mix of the whole.
    weights: NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Indices | NDArray[np.bool_] | slice) -> "ImageSet":
        columns = (one[which] for one in (self.rows, self.labels, self.domains, self.groups))
        rows, labels, domains, groups = columns
        weights = None if self.weights is None else self.weights[which]
        return ImageSet(self.store, rows, labels, domains, groups, self.are_groups_copies, weights)

    def without(self, rows: Sequence[int]) -> "ImageSet":
        return self[~np.isin(self.rows, rows)]

    def pixels(self) -> Pixels:
        return np.asarray(self.store[self.rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportReport:
    """What reading a user's files found, about the set as a whole."""

    has_groups: bool = False
    # Each skipped file comes with the reason.
    skipped: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    # New pictures must be read in this view, if a model is to see them as it saw these.
    view: View = field(default_factory=View)
    # The user's groups are named in the order of their numbers.
    group_names: Sequence[str] = ()
    # This is the heading of the column that gives the groups, if it was taken without being chosen.
    group_heading: str = ""
    # These files have no class, and so are not among the pictures.
    unlabelled: Sequence[str] = ()
    # Each pair is a role, such as "domain", and words that say where its names come from.
    origins: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True, eq=False)
class Imported(ImportReport):
    """The first three fields have an entry for each row of the store, and `folder` is that of the cache."""

    files: Sequence[str]
    # Rows with the same number hold one picture, though it may be resized or compressed again.
    pictures: NDArray[np.uint64]
    colours: NDArray[np.float32]
    folder: Path
    # This is the title of a data set that reads the same files in another way.
    twin: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`pool` is what training may draw on; `test` is what a left-out domain is scored on."""

    title: str
    class_names: tuple[str, ...]
    domain_names: tuple[str, ...]
    pool: ImageSet
    test: ImageSet
    fingerprint: str
    domain_unit: str = ""
    imported: Imported | None = None
    # A benchmark may have a domain that is only ever tested on.
    test_domain: str | None = None
    # In a generated world, these augmentations undo what marks the domain. No rule may read this.
    planted: tuple[str, ...] | None = None
    # A run that labels a new site keeps that site's pixels here.
    unlabelled: Pixels | None = None

    @property
    def channels(self) -> int:
        return int(self.pool.store.shape[1])

    @property
    def side(self) -> int:
        return int(self.pool.store.shape[2])

    @property
    def new_site(self) -> Pixels:
        assert self.unlabelled is not None
        return self.unlabelled

    @property
    def view(self) -> View:
        return self.imported.view if self.imported else View()

    def domain_title(self, name: str) -> str:
        return name + self.domain_unit

    def domain_index(self, name: str) -> int:
        if name not in self.domain_names:
            known = listing(self.domain_names)
            raise LabError(f"{self.title} has no site called “{name}”. Its sites are {known}.")
        return self.domain_names.index(name)

    def training_images(self, domains: Sequence[str]) -> ImageSet:
        return self.pool[np.isin(self.pool.domains, [self.domain_index(name) for name in domains])]

    def has_images_of(self, fingerprint: str) -> bool:
        """Whether a run with that fingerprint had these images, however they were grouped."""
        return self.fingerprint.partition("-")[0] == fingerprint.partition("-")[0]

    def copies_of(self, domains: Sequence[str], among: Sequence[str]) -> tuple[int, ...]:
        """The rows of the domains `among` that a model trained on `domains` may not be scored on.

        Each is a copy or a near copy of an image in `domains`, or is of a group that has images there.
        """
        if self.imported is None:
            return ()
        trained, suspects = (self.training_images(names) for names in (domains, among))
        pictures = self.imported.pictures
        is_known = np.isin(pictures[suspects.rows], pictures[trained.rows])
        return tuple(suspects.rows[is_known | np.isin(suspects.groups, trained.groups)].tolist())

    @cached_property
    def shared_groups(self) -> list[str]:
        """The names of the user's groups that have images in several domains."""
        names = self.imported.group_names if self.imported else ()
        groups, _ = np.unique(np.stack([self.pool.groups, self.pool.domains]), axis=1)
        return [name for name, size in zip(names, np.bincount(groups), strict=False) if size > 1]

    def test_images(self, domain: str) -> ImageSet:
        return self.test[self.test.domains == self.domain_index(domain)]
