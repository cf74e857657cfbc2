import hashlib
import struct

import numpy as np
import pytest
from PIL import Image
from torchvision.transforms.v2.functional import rotate

from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.mnist import digits
from sda_lab.core.data.splits import split


@pytest.fixture
def dataset():
    return open_dataset("rotated-mnist")


def test_bundled_digits_have_the_official_checksum():
    idx_file = struct.pack(">4I", 2051, 60000, 28, 28) + digits("train")[0].tobytes()
    assert hashlib.md5(idx_file).hexdigest() == "6bbc9ace898e44ae57da46a324031adb"


def test_each_domain_has_its_own_class_mix_and_the_whole_test_set(dataset):
    mixes = [np.bincount(dataset.training_images([name]).labels) for name in ("0", "30", "60", "90")]
    assert np.min(mixes) >= 80 and np.max(mixes) <= 160
    assert len({tuple(mix) for mix in mixes}) == 4
    assert np.array_equal(dataset.test_images("60").labels, digits("test")[1])


@pytest.mark.parametrize("angle", [0, 30, 60, 90])
def test_images_are_source_digits_as_torchvision_rotates_them(dataset, angle):
    images = dataset.training_images([str(angle)])[::50]
    for pixels, label, source in zip(images.pixels(), images.labels, images.groups, strict=True):
        assert np.array_equal(pixels[0], rotate(Image.fromarray(digits("train")[0][source]), angle))
        assert label == digits("train")[1][source]


def test_no_source_digit_is_used_twice(dataset):
    train, validation = split(dataset.pool, 0.2, np.random.default_rng(0))
    sources = np.concatenate([train.groups, validation.groups, dataset.test_images("0").groups])
    assert len(set(sources)) == len(sources) == len(dataset.pool) + 10000


def test_the_seed_picks_the_digits(dataset):
    assert open_dataset("rotated-mnist", 1).fingerprint != dataset.fingerprint
