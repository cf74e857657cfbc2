import numpy as np
import pytest

from sda_lab import LabError
from sda_lab.core.data.images import ImageSet
from sda_lab.core.data.splits import sample, showcase, split


def image_set(count, groups, seed=0):
    rng = np.random.default_rng(seed)
    labels, domains = rng.integers(5, size=count), rng.integers(3, size=count)
    return ImageSet(np.zeros((count, 1, 2, 2), np.uint8), np.arange(count), labels, domains, groups)


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_no_image_is_lost(seed):
    rng = np.random.default_rng(seed)
    train, validation = split(image_set(200, rng.integers(2 + seed * 5, size=200), seed), 0.2, rng)
    assert len(train) and len(validation)
    assert not set(train.groups) & set(validation.groups)
    assert sorted([*train.rows, *validation.rows]) == list(range(200))


def test_every_domain_and_class_gets_its_share():
    images = image_set(1500, np.arange(1500))
    _, validation = split(images, 0.2, np.random.default_rng(0))
    whole, part = (np.bincount(some.domains * 5 + some.labels) for some in (images, validation))
    assert np.abs(part - whole * 0.2).max() <= 1


def test_one_group_cannot_be_split():
    with pytest.raises(LabError, match="one group"):
        split(image_set(10, np.zeros(10, int)), 0.2, np.random.default_rng(0))


def test_a_domains_sample_ignores_the_other_domains():
    images = image_set(300, np.arange(300))
    together = sample(images, 20, seed=4)
    assert np.bincount(together.domains).tolist() == [20, 20, 20]
    assert np.array_equal(
        sample(images[images.domains == 2], 20, seed=4).rows, together[together.domains == 2].rows
    )


def test_a_showcase_covers_the_classes():
    assert showcase(image_set(300, np.arange(300)), 7, seed=0).labels.tolist() == [0, 0, 1, 1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(10))
def test_a_domain_of_two_groups_is_on_both_sides(seed):
    rows = np.arange(60)
    images = ImageSet(np.zeros((60, 1, 2, 2), np.uint8), rows, rows % 2, rows // 20, rows // 10)
    assert all(set(side.domains) == {0, 1, 2} for side in split(images, 0.2, np.random.default_rng(seed)))
