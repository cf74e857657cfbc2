"""The bound and the counts, against exact enumeration, SciPy, and sites whose truth is planted."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.simulated_reviews import accuracy, answered, coverage, made_up
from sda_lab.core.review import bounds, forecast, learner
from sda_lab.core.review.proof import Proof


@pytest.mark.parametrize(("pictures", "wrong"), [(30, 1), (18, 2), (12, 4)])
def test_over_every_order_the_bound_is_ever_too_low_at_most_as_often_as_its_risk(pictures, wrong):
    orders = [
        [place in places for place in range(pictures)] for places in combinations(range(pictures), wrong)
    ]
    failed = fmean(
        any(bounds.most_wrong(order[:drawn], pictures, 0.2) < wrong for drawn in range(pictures + 1))
        for order in orders
    )
    assert 0.03 < failed <= 0.2


def test_the_bound_costs_little_beside_a_single_exact_test():
    exact = max(wrong for wrong in range(500) if stats.hypergeom.cdf(1, 2000, wrong, 150) > 0.04)
    assert exact <= bounds.most_wrong([True] + [False] * 149, 2000, 0.04) <= 1.5 * exact
    assert bounds.most_wrong([], 70, 0.04) == 70 and bounds.most_wrong([True, False, True], 3, 0.04) == 2


def test_all_proofs_together_take_no_more_than_the_risk():
    assert sum(map(bounds.risk_of, range(50))) == pytest.approx(0.05)


def test_the_interval_is_scipys_exact_one():
    exact = [stats.binomtest(right, 30).proportion_ci() for right in range(31)]
    np.testing.assert_allclose([bounds.interval(right, 30) for right in range(31)], exact, atol=1e-9)


def test_random_answers_correct_a_count_that_is_far_too_low():
    said, truth = ["a"] * 800 + ["b"] * 200, ["a"] * 700 + ["b"] * 300
    found = []
    for seed in range(200):
        shuffled = np.random.default_rng(seed).permutation(1000)
        own, true = ([labels[row] for row in shuffled] for labels in (said, truth))
        given = {row: true[row] for row in Proof(own, {}, set(), 0.04).order[:100]}
        in_table = sum(given.get(row, label) == "b" for row, label in enumerate(own))
        found.append(np.add(in_table, Proof(own, given, set(), 0.04).miscount("b")))
    low, likely, high = np.transpose(found)
    assert likely.mean() == pytest.approx(300, abs=6) and ((low <= 300) & (high >= 300)).mean() >= 0.93
    # The same answers without the model would give an interval about 170 wide.
    assert (high - low).mean() < 140


@pytest.mark.parametrize("model", ["good", "bad", "7% hidden mistakes"])
def test_a_finished_table_meets_its_target_and_its_counts_are_covered(model):
    for seed in range(3):
        first, truth = made_up(300, [0.8, 0.15, 0.05], model, seed)
        last = answered(first, truth, 10)
        assert last.is_finished and accuracy(last, truth) >= last.at_least >= 0.95
        assert coverage(last, truth) > 0.6 and (model != "good" or len(last.given) <= 130)


def test_the_learner_finds_the_least_loss_that_scipy_does(monkeypatch):
    monkeypatch.setattr(learner, "STEPS", 500)
    rng = np.random.default_rng(0)
    features, chances, labels = rng.normal(size=(30, 5)), rng.dirichlet([1, 1], 30), np.arange(12) % 3
    unit = features / np.linalg.norm(features, axis=1, keepdims=True)
    inputs = np.column_stack([unit, 0.3 * chances, np.full(30, 0.3)])

    def logs(slopes):
        return log_softmax(
            np.log(np.pad(chances, [(0, 0), (0, 1)]) + 0.01 / 3) + inputs @ slopes.reshape(8, 3), axis=1
        )

    best = minimize(lambda one: one @ one / 80 - logs(one)[range(12), labels].sum(), np.zeros(24)).x
    found = learner.Learner(features, chances, dict(enumerate(labels))).chances
    np.testing.assert_allclose(found, np.exp(logs(best)), atol=2e-3)


def test_the_forecast_learns_how_often_sure_labels_are_wrong():
    outcomes = [(0.95, place % 5 == 0) for place in range(200)]
    assert forecast.doubts(np.array([0.95]), [])[0] < 0.05
    assert forecast.doubts(np.array([0.95]), outcomes)[0] == pytest.approx(0.2, abs=0.03)
