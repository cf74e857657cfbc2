"""Carries an audit out, from a data set to its verdict."""

import numpy as np
import torch

from .. import balance
from ..augment.preparation import resized
from ..data.answers import Table
from ..data.images import Dataset, ImageSet, Indices
from ..data.imports.library import Entry
from ..data.splits import sample
from ..preview.descriptors import describe
from ..words import listing
from . import causes, findings, predicted, saving, splitting
from .result import Audit, Finding

MOST_IMAGES, SIDE, AT_ONCE = 3000, 64, 500
# With fewer pictures than this in the second largest class, even a perfect cue could be luck.
LEAST_OF_A_CLASS = 20
SIMPLE_CLASSIFIER, TABLE = "a simple classifier that did not see the site", "the model in the table"


def audit(dataset: Dataset, entry: Entry | None, predictions: Table | None = None) -> Audit:
    """`entry` leads to the data set's files, if it has any."""
    of_table, of_model = predicted.scored(dataset, predictions) if predictions else (None, [])
    sampled = sample(dataset.pool, max(MOST_IMAGES // len(dataset.domain_names), 50), 0)
    images, is_grouped = _independent(sampled), bool(dataset.imported and dataset.imported.has_groups)
    found, groups, whose, accuracies = list[Finding](), [], "", list[float | None]()
    # A few groups may still show a very clear shortcut, though they cannot show that there is none.
    if _is_enough(sampled if is_grouped else images):
        found = [*findings.of_sites(dataset), *_of_cues(dataset, entry, _at_one_site_each(images))]
        if len(np.unique(images.domains)) > 1:
            features = torch.cat(describe(_floats(images)), dim=1).double().numpy()
            said = [split(features, images) for split in (splitting.at_random, splitting.by_site)]
            accuracies = [_accuracy(images, said[0]), None]
            is_new = splitting.is_new_to_its_fold(dataset, images)
            if len(np.unique(images.labels[is_new])) > 1:
                new, at_random, by_site = images[is_new], said[0][is_new], said[1][is_new]
                accuracies = [_accuracy(new, at_random), _accuracy(new, by_site)]
                found.append(findings.of_splits(new, at_random, by_site))
                groups, whose = findings.groups(dataset, new, by_site == new.labels), SIMPLE_CLASSIFIER
            else:
                found.append(findings.NO_SPLIT_BY_SITE)
    is_sure = _is_enough(images) or any(one.shortcut for one in found)
    unit = "groups" if is_grouped else "pictures"
    too_few = (
        f"There are too few {unit} to tell. An audit needs two classes of at least {LEAST_OF_A_CLASS} "
        f"different {unit} each."
    )
    if of_table:
        groups, whose = findings.groups(dataset, *of_table), TABLE
        of_model.insert(0, findings.of_model(dataset, *of_table, groups))
    verdict = " ".join(
        [_verdict(found, dataset) if is_sure else too_few, *(one.sentence for one in of_model)]
    )
    shortcuts, others = ([one for one in found if bool(one.shortcut) == kind] for kind in (True, False))
    found = [*shortcuts, *of_model, *others, *findings.of_grouping(dataset)]
    return Audit(bool(shortcuts) if is_sure else None, verdict, found, groups, whose, *accuracies)


def _is_enough(images: ImageSet) -> bool:
    return bool(np.sort(np.bincount(images.labels, minlength=2))[-2] >= LEAST_OF_A_CLASS)


def _independent(images: ImageSet) -> ImageSet:
    """One picture of each group, site and class, because copies or one patient's are no separate evidence.

    If that leaves too few, the groups that hold several classes are kept whole.
    """
    _, first = np.unique(np.stack([images.groups, images.labels, images.domains]), axis=1, return_index=True)
    is_kept = np.isin(np.arange(len(images)), first)
    if not (images.are_groups_copies or _is_enough(images[is_kept])):
        groups, _ = np.unique(np.stack([images.groups, images.labels]), axis=1)
        is_kept |= np.bincount(groups)[images.groups] > 1
    return images[is_kept]


def _at_one_site_each(images: ImageSet) -> ImageSet:
    """A group that several sites have is one piece of evidence, and so counts at one of them."""
    order = np.random.default_rng(0).permutation(len(images))
    _, first, group_of = np.unique(images.groups[order], return_index=True, return_inverse=True)
    domains = images.domains[order]
    return images[np.sort(order[domains == domains[first][group_of]])]


def _floats(images: ImageSet) -> torch.Tensor:
    side = min(images.store.shape[2], SIDE)
    parts = [resized(images[at : at + AT_ONCE].pixels(), side) for at in range(0, len(images), AT_ONCE)]
    return torch.cat(parts) / 255


def _of_cues(dataset: Dataset, entry: Entry | None, images: ImageSet) -> list[Finding]:
    links = causes.of(_floats(images).numpy(), saving.of_files(entry, dataset, images), images)
    return [findings.of_link(one, dataset, images) for one in links]


def _accuracy(images: ImageSet, said: Indices) -> float:
    return balance.accuracy(said == images.labels, images.labels)


def _verdict(found: list[Finding], dataset: Dataset) -> str:
    if shortcuts := [one for one in found if one.shortcut]:
        return (
            "A model could cheat here: the class can be had from "
            f"{listing(one.shortcut for one in shortcuts)}. {shortcuts[0].advice}"
        )
    sentence = "No shortcut was found in the site, the border, the background, the corners or the files."
    if any(one.pictures for one in found):
        sentence += " The classes do differ in a simple way, and the data cannot tell whether that is real."
    if len(dataset.domain_names) < 2:
        sentence += " With one site, a shortcut that is part of the subject cannot show."
    return f"{sentence} Subtler ones may exist, so test any model on a site that it has not seen."
