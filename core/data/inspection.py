"""What is worth knowing about a data set before any training."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..words import counted, listing, quoted, such_as
from .images import Dataset, Imported, Indices
from .imports import naming

TINY_CLASS = 10
NEARLY_BLACK = 0.04
# Each word describes the tie between site and class from this Cramér's V on.
STRENGTHS = {"strongly": 0.5, "moderately": 0.25, "weakly": 0.08}
TO_UNGROUP = "To do without groups, choose “none” as their column (--group-column)."


@dataclass(frozen=True)
class Inspection:
    dataset: Dataset
    # Both arrays have a row for each site. The colours run from 0 to 1.
    counts: Indices
    mean_rgb: NDArray[np.float64]
    confounding: float
    # Each list holds the files of one picture that several sites have.
    duplicates: list[list[str]]

    @property
    def skipped(self) -> Sequence[tuple[str, str]]:
        return self.dataset.imported.skipped if self.dataset.imported else ()

    @property
    def files(self) -> Sequence[str]:
        return self.dataset.imported.files if self.dataset.imported else ()

    @property
    def summary(self) -> str:
        domains, classes = self.counts.shape
        pictures = counted(int(self.counts.sum()), "picture")
        return f"{pictures}, {counted(domains, 'site')}, {counted(classes, 'class', 'classes')}"

    @property
    def confounding_verdict(self) -> str:
        if min(self.counts.shape) < 2:
            return "It takes two sites and two classes to tell whether the site gives the class away."
        strength = next((word for word, least in STRENGTHS.items() if self.confounding >= least), "hardly")
        total = self.counts.sum()
        return (
            f"Site and class are {strength} tied together. Knowing only the site, one guesses the class of "
            f"{self.counts.max(axis=1).sum() / total:.0%} of the pictures, against "
            f"{self.counts.sum(axis=0).max() / total:.0%} knowing nothing."
        )

    @property
    def warnings(self) -> list[str]:
        imported = self.dataset.imported
        if imported is None:
            return [*self._of_counts()]
        twin = (
            f"These files are also the data set “{imported.twin}”, which reads them in another way. This "
            f"reading is kept beside it as “{self.dataset.title}”. Rename or delete either of them."
        )
        return [*([twin] if imported.twin else []), *self._of_counts(), *self._of_files(imported)]

    @cached_property
    def proposal(self) -> dict[str, str]:
        """With one site, these are the parts of the files' names that seem to say more, by role."""
        dataset = self.dataset
        if not self.files or len(dataset.domain_names) > 1:
            return {}
        return naming.proposal(self.files, [dataset.class_names[one] for one in dataset.pool.labels])

    @property
    def lone_domain_warning(self) -> str:
        first, *others = self.dataset.domain_names
        if others:
            return ""
        if self.proposal:
            return f"There is only one site, “{first}”. {naming.proposed(self.files, self.proposal)}"
        return (
            f"There is only one site, “{first}”. SDA needs at least two, because it looks for the "
            "augmentation that makes them hard to tell apart. Add pictures from another site or camera, "
            "as site/class/picture. Until then you can try augmentations on these pictures, and train on "
            "them to label another site’s (sda-lab label)."
        )

    def _of_counts(self) -> Iterator[str]:
        classes, domains = np.array(self.dataset.class_names), self.dataset.domain_names
        yield from filter(None, [self.lone_domain_warning])
        if len(classes) < 2:
            yield f"There is only one class, “{classes[0]}”, so a model has nothing to learn."
        if len(tiny := classes[self.counts.sum(axis=0) < TINY_CLASS]):
            yield f"Tiny classes, with under {TINY_CLASS} pictures, give unreliable figures: {quoted(tiny)}."
        if len(domains) > 1 and len(lonely := classes[(self.counts > 0).sum(axis=0) == 1]):
            yield (
                f"Seen at only one site: {quoted(lonely)}. A model can name such a class from the site’s "
                "marks alone, and cannot learn it when that site is left out."
            )
        for what, names in (("domain", domains), ("class", self.dataset.class_names)):
            spellings = defaultdict(list)
            for name in names:
                spellings[_spelling(name)].append(name)
            if alike := [name for same in spellings.values() if len(same) > 1 for name in same]:
                yield (
                    f"These names differ only in capitals or spelling, and count as different: "
                    f"{quoted(alike)}. If they mean the same, merge them (--rename-{what})."
                )

    def _of_files(self, imported: Imported) -> Iterator[str]:
        if self.duplicates:
            yield (
                f"Duplicates across sites: {counted(len(self.duplicates), 'picture')}, such as "
                f"{listing(self.duplicates[0][:2])}. A copy in training would flatter a score, "
                "even if it is resized or compressed again, so runs do not score it."
            )
        if imported.group_heading:
            yield (
                f"The column “{imported.group_heading}” puts the pictures into "
                f"{counted(sum(map(bool, imported.group_names)), 'group')}. A group counts once as evidence, "
                f"and is never both trained on and scored. {TO_UNGROUP}"
            )
        if imported.has_groups:
            if shared := self.dataset.shared_groups:
                yield (
                    f"Found at several sites: {counted(len(shared), 'group')}. "
                    f"{'It is' if len(shared) == 1 else 'They are'} {quoted(shared)}. A group in training "
                    "would flatter a score, so runs do not score it."
                )
            pool = self.dataset.pool
            _, domains = np.unique(np.stack([pool.groups, pool.domains]), axis=1)
            if len(single := np.array(self.dataset.domain_names)[np.bincount(domains) < 2]):
                yield f"A site of one group cannot be both trained on and set aside: {quoted(single)}."
        if len(dark := np.array(self.dataset.domain_names)[self.mean_rgb.max(axis=1) < NEARLY_BLACK]):
            yield (
                f"Nearly black: {quoted(dark)}. If these are 16-bit files that use only part of their range, "
                "choose their depth (--bits), or export all sites in the same depth."
            )
        if imported.unlabelled:
            yield (
                f"Without a class, and so not trained on: {such_as(imported.unlabelled)}. You can label "
                "them as a new site (--new unlabelled)."
            )
        yield from imported.notes

    def as_json(self) -> dict[str, Any]:
        dataset = self.dataset
        return {
            "title": dataset.title,
            "images": int(self.counts.sum()),
            "side": dataset.side,
            "counts": {
                domain: {name: count for name, count in zip(dataset.class_names, row, strict=True) if count}
                for domain, row in zip(dataset.domain_names, self.counts.tolist(), strict=True)
            },
            "classes": list(dataset.class_names),
            "mean_rgb": dict(zip(dataset.domain_names, self.mean_rgb.round(5).tolist(), strict=True)),
            "confounding": self.confounding,
            "duplicates": self.duplicates,
            "origins": dict(dataset.imported.origins) if dataset.imported else {},
            "unlabelled": list(dataset.imported.unlabelled) if dataset.imported else [],
            "warnings": self.warnings,
            "skipped": [{"file": file, "reason": reason} for file, reason in self.skipped],
        }


def inspect(dataset: Dataset) -> Inspection:
    pool, imported = dataset.pool, dataset.imported
    counts = np.zeros((len(dataset.domain_names), len(dataset.class_names)), np.int64)
    np.add.at(counts, (pool.domains, pool.labels), 1)
    colours = imported.colours if imported else pool.pixels().mean(axis=(2, 3)) / 255
    sums = np.zeros((len(counts), 3))
    np.add.at(sums, pool.domains, colours)
    duplicates = _duplicates(imported, pool.domains) if imported else []
    return Inspection(dataset, counts, sums / counts.sum(axis=1)[:, None], cramers_v(counts), duplicates)


def why_nothing_is_left(dataset: Dataset, domains: Sequence[str]) -> str:
    """The refusal for when no picture of these sites may be scored."""
    start = f"Every picture of {quoted(domains)}"
    if not (dataset.imported and dataset.shared_groups):
        return (
            f"{start} is a copy of a picture at another site, so nothing new is left to test on. Remove "
            "that site, or leave out another."
        )
    heading = dataset.imported.group_heading
    return (
        f"{start} is of a group that another site has too, or is a copy. One such group is "
        f"“{dataset.shared_groups[0]}”{f' in the column “{heading}”' if heading else ''}. A model would "
        "recognise what it was trained on, so nothing new is left to test on. Each site needs some groups "
        f"of its own. If one name means different groups at different sites, rename them. {TO_UNGROUP}"
    )


def cramers_v(counts: Indices) -> float:
    """With Bergsma's correction, without which a small table looks confounded by chance."""
    counts = counts[:, counts.any(axis=0)]
    total, (rows, columns) = counts.sum(), counts.shape
    if total <= max(rows, columns) or min(rows, columns) < 2:
        return 0.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total
    by_chance = (rows - 1) * (columns - 1) / (total - 1)
    phi_squared = ((counts - expected) ** 2 / expected).sum() / total - by_chance
    smaller = min(size - 1 - (size - 1) ** 2 / (total - 1) for size in (rows, columns))
    return float(min(max(phi_squared, 0) / smaller, 1) ** 0.5)


def _duplicates(imported: Imported, domains: Indices) -> list[list[str]]:
    _, picture_of, copies = np.unique(imported.pictures, return_inverse=True, return_counts=True)
    places: dict[int, dict[int, str]] = defaultdict(dict)
    for row in np.flatnonzero(copies[picture_of] > 1).tolist():
        places[picture_of[row]].setdefault(domains[row], imported.files[row])
    return [list(files.values()) for files in places.values() if len(files) > 1]


def _spelling(name: str) -> str:
    """The name without capitals, accents, word breaks and British vowels."""
    letters = unicodedata.normalize("NFKD", name.casefold().removesuffix(".0").rstrip("."))
    plain = re.sub(r"[\u0300-\u036f]|(?<=[a-z])[ _-](?=[a-z0-9])", "", letters)
    return re.sub("[ao]e", "e", plain.replace("our", "or"))
