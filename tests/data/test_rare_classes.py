"""No sample or split loses a rare class, and plain figures stay true of the whole site."""

import numpy as np
import pytest

from sda_lab.core.audit.auditor import audit
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.images import Dataset, ImageSet
from sda_lab.core.data.splits import mix_weights, sample, split
from sda_lab.core.results import balanced
from sda_lab.core.training.plan import Plan
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.trial import Hooks


def sites(sizes, count=1, side=2):
    """Each site has classes of these sizes. The first class is dark, and all others are light."""
    labels = np.tile(np.repeat(np.arange(len(sizes)), sizes), count)
    rows = np.arange(len(labels))
    store = np.random.default_rng(0).integers(50, size=(len(rows), 3, side, side), dtype=np.uint8)
    store[labels > 0] += 200
    return ImageSet(store, rows, labels, rows // sum(sizes), rows)


def mix(images):
    return np.bincount(images.labels, mix_weights(images)) / mix_weights(images).sum()


@pytest.mark.parametrize("seed", range(10))
def test_a_sample_keeps_a_rare_class_and_its_weights_restore_the_mix(seed):
    images = sites([2000, 994, 6])
    some = sample(images, 400, seed)
    assert len(some) == 400 and (some.labels == 2).sum() == 6
    for part in (some, sample(some, 50, seed), split(some, 0.01, np.random.default_rng(seed))[1]):
        assert mix(part) == pytest.approx(np.array([2000, 994, 6]) / 3000)


def test_without_a_rare_class_a_sample_is_a_plain_random_one():
    some = sample(sites([1500, 1000, 500]), 400, seed=3)
    assert some.rows.tolist() == sorted(np.random.default_rng([3, 0]).permutation(3000)[:400])
    assert set(mix_weights(some)) == {1}


def test_a_sample_smaller_than_the_number_of_classes_takes_as_many_as_it_can():
    assert len(set(sample(sites([50, 2, 2, 2, 2, 2]), 4, seed=0).labels)) == 4


@pytest.mark.parametrize("seed", range(20))
def test_a_split_trains_on_every_class_and_validates_on_all_that_it_can(seed):
    training, validation = split(sites([60, 30, 2, 1]), 0.2, np.random.default_rng(seed))
    assert (set(training.labels), set(validation.labels)) == ({0, 1, 2, 3}, {0, 1, 2})


@pytest.mark.parametrize("seed", range(20))
def test_the_only_patient_with_a_class_is_trained_on(seed):
    rows = np.arange(40)
    images = ImageSet(np.zeros((40, 1, 2, 2), np.uint8), rows, (rows == 5) * 1, rows * 0, rows // 10)
    training, validation = split(images, 0.25, np.random.default_rng(seed))
    assert 1 in training.labels and len(validation) == 10


@pytest.mark.parametrize("seed", range(3))
def test_a_model_that_misses_the_rare_class_is_told_so_at_the_sites_own_mix(seed):
    images = sites([2000, 994, 6], count=2, side=8)
    dataset = Dataset("Rare", ("dark", "light", "rare"), ("a", "b"), images, images, "rare")
    plan = Plan(
        network="mlp",
        side=8,
        epochs=10,
        batch_size=50,
        learning_rate=0.004,
        validation_share=0.1,
        images_per_domain=400,
        test_images=100,
    )
    common = {"fingerprint": "", "seed": seed, "repeat": 1, "device": "cpu", "recipe": Recipe()}
    result = Final(plan=plan, domains=("a",), held_out="b", **common).perform(dataset, Hooks())
    figure = balanced.of_methods({"erm": [result.marks]}, dataset.class_names)["erm"]
    assert figure.guessing == pytest.approx(1 / 3) and figure.missed == {"rare": 0}
    assert result.held_out == result.marks.accuracy == pytest.approx(2994 / 3000)


def test_an_audit_sees_a_class_that_a_plain_sample_would_thin_out():
    images = sites([8000, 12], count=2, side=16)
    found = audit(Dataset("Rare", ("dark", "light"), ("a", "b"), images, images, "rare"), None)
    assert [one.images for one in found.groups if one.label == "light"] == [12, 12]
