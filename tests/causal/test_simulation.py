import io

import numpy as np
import pandas as pd
import pytest

from sda_lab.core.causal import appendix, edits, findings, regression
from sda_lab.core.causal.files import presets
from sda_lab.core.causal.samples import Samples, telling_pair
from sda_lab.core.causal.scm import LinearSCM, Settings
from sda_lab.core.causal.simulation import Simulation
from sda_lab.core.errors import LabError
from sda_lab.core.paper.published import published
from tests.causal.graphs import drawn, figure_1, random_graph


@pytest.fixture(scope="module")
def figure_5():
    return Simulation(presets()["figure-4"], Settings(repeats=500))


def test_figure_5_with_500_repeats(figure_5):
    assert figure_5.erm.test.mean == pytest.approx(0.34, abs=0.025)
    assert figure_5.label_features_only.test.mean == pytest.approx(0.22, abs=0.012)
    assert figure_5.grid[5, 0].test.mean == pytest.approx(figure_5.label_features_only.test.mean, rel=0.02)
    means = np.array([[figure_5.grid[domain, label].test.mean for domain in range(6)] for label in range(6)])
    assert (np.diff(means, axis=1) < 0).all()
    assert (np.diff(means, axis=0) > 0).all()


def test_figure_5_is_near_the_published_table(figure_5):
    ours = [[figure_5.grid[d, y].test.mean for d in range(1, 6)] for y in range(5)]
    theirs = [published("figure-5").values[str(y)] for y in range(5)]
    assert np.allclose(ours, theirs, rtol=0, atol=0.06)  # two of their standard errors


def test_the_exact_answer_is_the_formula_worked_by_hand():
    graph, settings = (
        figure_1(),
        Settings(dimensions=1, weight_scale=1, noise=0.5, augmentation_range=2, repeats=3),
    )
    model = LinearSCM(graph, settings, repeats=3)
    cd, cy, dh, yh = (
        model.matrices(*ends).ravel() for ends in (("c", "d"), ("c", "y"), ("d", "h_d"), ("y", "h_y"))
    )
    var_d, var_y, noise = cd**2 + 0.25, cy**2 + 0.25, 0.25
    a, b, c = dh**2 * var_d + noise + 4 / 3, dh * cd * cy * yh, yh**2 * var_y + noise
    with_d, with_y = dh * cd * cy, yh * var_y
    w_d, w_y = (c * with_d - b * with_y) / (a * c - b**2), (a * with_y - b * with_d) / (a * c - b**2)
    expected = w_d**2 * (dh**2 + noise) + (w_y * yh - 1) ** 2 * var_y + w_y**2 * noise
    simulation = Simulation(graph, settings)
    assert np.allclose(simulation.grid[1, 0].exacts, expected)
    assert np.allclose(simulation.label_features_only.exacts, var_y * noise / c)


def rows_by_hand(model, repeat, rows, random, new_domain):
    """Inputs and target, one mechanism at a time. Random graphs list causes before their effects."""
    graph, settings, values = model.graph, model.settings, {}
    for node in graph.nodes:
        value = random.standard_normal((rows, settings.dimensions))
        parents = [edge.source for edge in graph.edges if edge.target == node.name]
        if not new_domain and node.treatment == "fixed":
            value = np.full_like(value, node.value)
        elif parents and not (node.role == "domain" if new_domain else node.treatment == "noise"):
            value = value * settings.noise + sum(
                values[one] @ model.matrices(one, node.name)[repeat].T for one in parents
            )
        values[node.name] = value
    return np.hstack([values[name] for name in graph.with_role("feature")]), values[
        graph.with_role("label")[0]
    ].sum(axis=1)


def least_squares(train, test, ranges, random):
    inputs = train[0] + ranges * random.uniform(-1, 1, train[0].shape)
    weights = np.linalg.lstsq(inputs - inputs.mean(axis=0), train[1] - train[1].mean(), rcond=1e-9)[0]
    return [
        np.mean(((x - inputs.mean(axis=0)) @ weights + train[1].mean() - y) ** 2) for x, y in (test, train)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_on_random_graphs_rows_and_simulation_agree_with_the_closed_form(seed):
    graph = random_graph(seed, density=0.5, treatments=["none"] * 8 + ["noise", "fixed"])
    settings = Settings(
        dimensions=2, weight_scale=0.5, noise=0.7, samples=20_000, augmentation_range=1, repeats=30, seed=seed
    )
    simulation, random = Simulation(graph, settings), np.random.default_rng(seed)
    for score in (*simulation.grid.values(), simulation.label_features_only):
        ratios = score.tests / score.exacts
        assert ratios.mean() == pytest.approx(1, abs=0.015)
        assert np.median(np.abs(ratios - 1)) < 0.03
    model = LinearSCM(graph, settings, settings.repeats)
    train, test = (rows_by_hand(model, 2, 40_000, random, new_domain) for new_domain in (False, True))
    ranges = np.repeat([name in simulation.chosen for name in graph.with_role("feature")], 2)
    assert least_squares(train, test, ranges, random)[0] == pytest.approx(
        simulation.augmented.exacts[2], rel=0.05
    )


def test_drawn_moments_behave_like_real_rows_even_when_few():
    graph, rows, count = drawn("c -> d -> a; c -> y -> b", "a b"), 12, 3000
    model = LinearSCM(graph, Settings(dimensions=1, weight_scale=1.5, noise=0.5))
    random, ranges = np.random.default_rng(0), np.array([1.0, 2.0])
    real = [
        least_squares(*(rows_by_hand(model, 0, rows, random, False) for _ in range(2)), ranges, random)
        for _ in range(count)
    ]
    values = model.values(["a", "b", "y"])
    population = regression.Moments(values.mean.repeat(count, 0), values.covariance.repeat(count, 0))
    training = regression.draw_training(population, rows, random)
    fit = regression.fit(training, ranges)
    sets = regression.draw_test(population, rows, random), training.data
    for data, errors in zip(sets, np.transpose(real), strict=True):
        ours = regression.mean_squared_error(fit, data)
        assert np.allclose(*(np.quantile(one, [0.1, 0.5, 0.9]) for one in (ours, errors)), rtol=0.07)
        assert ours.mean() == pytest.approx(errors.mean(), rel=0.04)


@pytest.mark.parametrize("treatments", [{"h_d": "noise"}, {"h_d": "fixed"}, {"d": "noise"}, {"d": "fixed"}])
def test_intervening_is_as_good_as_knowing_the_label_features(treatments):
    simulation, plain = Simulation(figure_1(**treatments)), Simulation(figure_1())
    assert simulation.erm.exact == pytest.approx(plain.label_features_only.exact)
    assert simulation.without_interventions.test == plain.erm.test
    assert findings.about_grid(simulation).startswith("Intervening lowers")


def test_augmenting_trades_training_error_for_test_error(figure_5):
    weak, *_, strong = figure_5.by_strength.values()
    assert weak.training.mean < strong.training.mean
    assert weak.test.mean > 1.4 * strong.test.mean
    assert (
        figure_5.reliance(figure_5.augmented)["h_d"].mean < 0.02 * figure_5.reliance(figure_5.erm)["h_d"].mean
    )


def test_sentences_follow_the_result():
    assert "Augmenting all of h_d lowers" in findings.about_grid(Simulation(figure_1()))
    assert "Augmenting all of h_y raises" in findings.about_grid(Simulation(figure_1(h_y="augmented")))
    unconfounded = Simulation(edits.set_strength(figure_1(), "c", "d", 0))
    assert unconfounded.erm.exact == pytest.approx(unconfounded.label_features_only.exact)
    assert "nothing to augment" in findings.about_grid(Simulation(drawn("d -> y -> h", "h")))
    assert "No strength" in findings.about_strength(Simulation(presets()["figure-6"]))


def test_the_seed_decides_the_numbers():
    first, again, other = (Simulation(figure_1(), Settings(seed=seed)).erm.test for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize(
    ("features", "settings", "cause"),
    [
        (90, {}, "Lower the dimensions to 1"),
        (3, {"repeats": 500}, "at most 60 repeats"),
        (3, {"weight_scale": 1, "repeats": 2}, "grow too large"),
        (3, {"samples": 20}, "sample size of at least 32"),
    ],
)
def test_what_cannot_be_computed_is_refused(features, settings, cause):
    with pytest.raises(LabError, match=cause):
        Simulation(random_graph(0, size=100, density=1, features=features), Settings(**settings))


def test_the_correlation_goes_under_intervention_and_augmentation():
    assert telling_pair(figure_1()) == ("h_d", "y")
    assert [cloud.tied for cloud in Samples(figure_1(), Settings(), "h_d").clouds("y")] == [
        True,
        False,
        False,
    ]
    assert Samples(figure_1(h_d="fixed"), Settings(), "h_d").clouds("y")[1].correlation is None


def test_samples_need_no_roles_and_keep_names_from_becoming_formulas():
    graph = edits.change_node(drawn('"=1+1" -> b -> c', b="fixed"), "b", value=3)
    text = Samples(graph, Settings(dimensions=1, samples=500), "c").table().to_csv(index=False)
    assert text.startswith("data,'=1+1[1],b[1],c[1]\n")
    parts = dict(list(pd.read_csv(io.StringIO(text)).groupby("data")))
    assert (parts["intervened"]["b[1]"] == 3).all()
    added = parts["augmented"]["c[1]"].to_numpy() - parts["observed"]["c[1]"].to_numpy()
    assert 9.5 < np.abs(added).max() <= 10


@pytest.mark.parametrize("order", [(1, 0, 2, 3), (3, 2, 1, 0), (1, 2, 0)])
def test_equivariance_holds_only_if_the_shuffle_leaves_the_label_alone(order):
    holds, fails = (appendix.permutation_routes(order, label_is_even=even) for even in (True, False))
    assert np.allclose(holds.intervened, holds.original[list(order)])
    assert not np.allclose(holds.intervened, holds.original)
    assert holds.commutes
    assert not fails.commutes


def test_only_the_root_of_the_divergence_obeys_the_triangle_inequality():
    distance = appendix.jensen_shannon_distance
    assert distance(0, 1) == 1
    assert distance(0, 0.5) ** 2 == pytest.approx(1.5 - 0.75 * np.log2(3))
    assert distance(0, 0.5) ** 2 + distance(0.5, 1) ** 2 < 1 < distance(0, 0.5) + distance(0.5, 1)


def test_no_invariant_classifier_beats_the_bound():
    random = np.random.default_rng(0)
    for domains in range(2, 9):
        for shares in (*random.beta(0.3, 0.3, (20, domains)), np.arange(domains) % 2):
            best = min(np.abs(shares - predicted).mean() for predicted in (*shares, 0.5))
            assert 0 < appendix.error_bound(shares) <= best
            assert appendix.least_error(shares) == pytest.approx(best)
    assert appendix.error_bound([0, 1]) == 0.25  # Zhao et al.: the two errors sum to at least ½ distance²
    assert appendix.error_bound([0.3, 0.3]) == 0


def test_errors_far_apart_are_never_called_alike():
    simulation = Simulation(figure_1())
    level = simulation.label_features_only
    # One wild repeat triples the mean, and leaves the difference within its standard errors.
    wild = level.tests.copy()
    wild[0] += 2 * wild.sum()
    for tests, words in ((level.tests, "about as good"), (wild, "more repeats")):
        simulation.augmented = level._replace(tests=tests)
        assert words in findings.about_grid(simulation)
