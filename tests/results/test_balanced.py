import numpy as np
import pytest
from scipy.stats import binomtest, ttest_ind

from sda_lab.core import balance
from sda_lab.core.results import balanced, verdicts
from sda_lab.core.trials.marks import Marks


def marks(labels, is_right, groups=None):
    rows = range(len(labels))
    predicted = np.where(is_right, labels, 1 - np.asarray(labels))
    return Marks(
        rows=rows,
        labels=list(map(int, labels)),
        groups=rows if groups is None else groups.tolist(),
        predicted=predicted.tolist(),
    )


def of_seeds(*accuracies):
    """A figure whose only luck is that of its seeds."""
    measured = balance.Measured(float(np.mean(accuracies)), 0, 10_000, 10_000)
    return balanced.Balanced(by_seed=accuracies, measured=measured, guessing=0.1, images=10_000)


def test_always_answering_the_large_class_is_guessing_and_misses_the_small_one():
    labels = np.repeat([0, 1], [95, 5])
    figure = balanced.of_methods({"erm": [marks(labels, labels == 0)] * 3}, ["well", "ill"])["erm"]
    assert (figure.score.mean, figure.guessing, figure.beats_guessing) == (pytest.approx(0.5), 0.5, False)
    assert figure.missed == {"ill": 0} and figure.interval[0] < 0.35


def test_with_even_classes_the_interval_is_wilsons():
    labels, is_right = np.arange(2000) % 2, np.arange(2000) < 1700
    ours = balance.interval(balance.measure(is_right, labels, np.arange(2000)))
    assert ours == pytest.approx(tuple(binomtest(1700, 2000).proportion_ci(method="wilson")), abs=1e-4)


@pytest.mark.parametrize("group_size", [1, 20])
def test_the_interval_covers_the_truth_when_whole_groups_err_together(group_size):
    rng, covered, labels = np.random.default_rng(0), 0, (np.arange(240) % 5 == 0).astype(int)
    groups = np.arange(240) // group_size
    for _ in range(400):
        chances = rng.beta(3, 1, groups.max() + 1)[groups]
        low, high = balance.interval(balance.measure(rng.random(240) < chances, labels, groups))
        covered += low <= 0.75 <= high
    assert 0.92 < covered / 400 < 0.995


def test_three_agreeing_seeds_on_sixty_images_prove_nothing_but_a_paired_gain_does():
    def compared(count, gained):
        labels, before = np.arange(count) % 2, np.arange(count) < 0.6 * count
        after = np.arange(count) < 0.6 * count + gained
        found = balanced.of_methods(
            {"erm": [marks(labels, before)] * 3, "sda": [marks(labels, after)] * 3}, "ab"
        )
        return found["sda"].clearly_differs(found["erm"], "erm"), found["sda"].clearly_differs(found["erm"])

    assert compared(60, 2) == (False, False)
    # Twelve images gained and none lost is clear, though the two intervals overlap widely.
    assert compared(300, 12) == (True, False)


def test_with_no_luck_in_the_images_the_test_is_welchs():
    rng = np.random.default_rng(0)
    for _ in range(200):
        first, second = rng.normal(0, 1, rng.integers(2, 6)), rng.normal(2, 0.5, rng.integers(2, 6))
        expected = ttest_ind(first, second, equal_var=False).pvalue < 0.05
        assert of_seeds(*first).clearly_differs(of_seeds(*second)) == expected


def test_the_verdict_sorts_differences_into_clear_and_not():
    means = {"base": 0.70, "near": 0.71, "bad": 0.5, "good": 0.9, "also": 0.89}
    figures = {name: of_seeds(mean - 0.02, mean, mean + 0.02) for name, mean in means.items()}
    verdict = verdicts.of_several("Here", figures, "base")
    for part in (
        "good is best",
        "lead over also is within",
        "better than that: good and also.",
        "of that: near.",
        "worse than that: bad.",
    ):
        assert part in verdict


def test_weights_even_out_classes_and_sites_but_not_for_a_lone_image():
    labels, domains = np.repeat([0, 0, 1, 1], [90, 30, 50, 1]), np.repeat([0, 1, 0, 1], [90, 30, 50, 1])
    shares = np.bincount(2 * labels + domains, balance.weights(labels, domains))
    assert shares == pytest.approx([1 / 4, 1 / 4, 5 / 11, 1 / 22])


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_verdict_says_if_the_luck_of_training_is_assumed(seeds):
    figures = {"erm": of_seeds(*[0.5] * seeds), "sda": of_seeds(*[0.8] * seeds)}
    for some in (figures, figures | {"irm": figures["erm"]}):
        verdict = " ".join(verdicts._compare("Here", some))
        assert ("assumed" in verdict) == (seeds == 1)


def test_one_training_must_clear_the_usual_luck_of_training():
    bar = 1.96 * 2**0.5 * balanced.USUAL_LUCK_OF_TRAINING
    assert of_seeds(0.5).clearly_differs(of_seeds(0.5 + 1.01 * bar))
    assert not of_seeds(0.5).clearly_differs(of_seeds(0.5 + 0.99 * bar))


def test_a_perfect_score_is_exactly_one():
    for count in range(6, 60):
        labels, is_right = np.arange(count) % 3, np.ones(count, bool)
        assert balance.measure(is_right, labels, np.arange(count)).mean == 1
        assert balance.accuracy(is_right, labels) == 1
