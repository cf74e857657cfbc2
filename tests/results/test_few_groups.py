"""Intervals and comparisons keep their promised rates when each patient has one class."""

import numpy as np
import pytest

from sda_lab.core import balance
from sda_lab.core.results import balanced, verdicts
from sda_lab.core.results.report import Training
from sda_lab.core.trials.marks import Marks

IMAGES_EACH, REPEATS = 20, 300


def figures(patients, chances, rng):
    """`patients` counts those of each class, and `chances` has each method's accuracy on each patient."""
    groups = np.arange(sum(patients)).repeat(IMAGES_EACH)
    labels = np.arange(len(patients)).repeat(patients)[groups]
    columns = {"rows": range(len(groups)), "labels": labels.tolist(), "groups": groups.tolist()}
    marks = {
        name: [Marks(predicted=(labels + (rng.random(len(groups)) > own[groups])).tolist(), **columns)]
        for name, own in zip(("erm", "sda"), chances, strict=True)
    }
    return balanced.of_methods(marks, "abcdef")


@pytest.mark.parametrize("patients", [(1, 1), (2, 2), (3, 3), (1,) * 6, (2,) * 6, (1, 10, 10)], ids=str)
@pytest.mark.parametrize("sameness", [4, 0.4], ids=["patients differ", "patients are mostly all or nothing"])
def test_the_interval_covers_the_truth_and_equal_methods_seldom_differ(patients, sameness):
    rng, covered, differed = np.random.default_rng(0), 0, 0
    for _ in range(REPEATS):
        found = figures(patients, rng.beta(0.75 * sameness, 0.25 * sameness, (2, sum(patients))), rng)
        low, high = found["erm"].interval
        covered += low <= 0.75 <= high
        differed += found["erm"].clearly_differs(found["sda"], "sda")
    assert covered / REPEATS > 0.93 and differed / REPEATS < 0.07


def test_the_variance_is_the_textbook_one_for_a_stratified_sample_of_patients():
    means = np.random.default_rng(0).random((2, 3))
    measured = balance.measure(means.ravel().repeat(5), np.arange(30) // 15, np.arange(30) // 5)
    assert measured.variance == pytest.approx((means.var(axis=1, ddof=1) / 3).sum() / 2**2)
    assert measured.groups - 1 == pytest.approx(6 - 2)


def test_a_large_gain_on_a_few_patients_is_still_found():
    found = figures((4, 4), np.repeat([[0.5], [0.95]], 8, axis=1), np.random.default_rng(0))
    assert found["sda"].clearly_differs(found["erm"], "erm") and found["sda"].beats_guessing


def test_one_image_of_a_class_does_not_hide_what_the_others_show():
    labels = np.repeat([0, 1, 2], [200, 200, 1])
    assert balance.interval(balance.measure(np.ones(401), labels, np.arange(401)))[0] > 2 / 3


def test_a_perfect_score_on_two_patients_is_called_unproven_and_not_blind():
    figure = figures((1, 1), np.ones((2, 2)), np.random.default_rng(0))["erm"]
    verdict = verdicts.of_fold("b", [Training.model_construct(method="erm", balanced=figure)])
    assert "too little to test on" in verdict and "few groups" in verdict and "learnt nothing" not in verdict
