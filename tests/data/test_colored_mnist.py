import numpy as np
import pytest

from sda_lab import inspect
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.mnist import digits


@pytest.mark.parametrize(
    ("settings", "noise", "flips"),
    [({}, 0.25, (0.2, 0.1, 0.9)), ({"label_noise": 0, "flip_rates": (0.5, 0, 1)}, 0, (0.5, 0, 1))],
)
def test_labels_and_colours_are_flipped_at_their_rates(settings, noise, flips):
    data = open_dataset(inspect("colored-mnist", **settings)["id"])
    pool, (pictures, digit) = data.pool, digits("train")
    assert len(set(pool.groups)) == len(pool) and np.bincount(pool.domains).tolist() == [
        25_000,
        25_000,
        10_000,
    ]
    assert np.array_equal(pool.store[:50].sum(axis=1), pictures[pool.groups[:50], ::2, ::2])
    assert np.mean(pool.labels != (digit[pool.groups] >= 5)) == pytest.approx(noise, abs=0.01)
    is_green = pool.store[:, 1].any(axis=(1, 2))
    for domain, rate in enumerate(flips):
        assert np.mean((is_green != pool.labels)[pool.domains == domain]) == pytest.approx(rate, abs=0.01)
