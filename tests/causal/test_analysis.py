from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from sda_lab.core.causal import edits
from sda_lab.core.causal.analysis import analyse, independence
from sda_lab.core.causal.files import presets
from sda_lab.core.causal.graph import Graph
from sda_lab.core.causal.open_paths import MAX_PATHS, open_paths
from sda_lab.core.causal.scm import LinearSCM, Settings
from sda_lab.core.causal.simulation import Simulation
from sda_lab.core.errors import LabError
from tests.causal.graphs import drawn, figure_1, random_graph, treated

BACK_DOOR = ("h_d", "d", "c", "y")


def test_figure_1_has_one_back_door():
    answer = analyse(figure_1())
    assert (answer.status, answer.spurious_paths, answer.augment) == ("open", [BACK_DOOR], ["h_d"])
    assert answer.warnings == []


@pytest.mark.parametrize("preset", ["figure-2-do-d", "figure-2-do-hd", "figure-2-with-augmentation"])
def test_each_treatment_of_figure_2_closes_it(preset):
    answer = analyse(presets()[preset])
    assert (answer.status, answer.spurious_paths, answer.closed_paths) == ("closed", [], [BACK_DOOR])
    assert answer.augment == answer.warnings == []


def test_fixing_the_confounder_closes_the_path_but_randomising_it_does_not():
    assert analyse(figure_1(c="fixed")).status == "closed"
    assert "does not close" in analyse(figure_1(c="noise")).verdict


def test_colour_in_figure_6_also_carries_the_label():
    answer = analyse(presets()["figure-6"])
    assert (answer.spurious_paths, answer.augment, answer.carry_label) == ([("h_d", "y")], ["h_d"], ["h_d"])
    assert "class also shows in colour (h_d)" in answer.warnings[0]
    assert analyse(presets()["figure-6-do-hd"]).status == "closed"


def test_treating_one_of_two_features_leaves_the_other():
    answer = analyse(treated(presets()["story-pathology-labs"], stain="augmented"))
    assert answer.augment == ["sharpness"]
    assert [path[0] for path in answer.closed_paths] == ["stain"]


def test_augmenting_does_not_reach_what_the_feature_causes():
    assert analyse(drawn("b <- a <- d <- c -> y", "a b", a="augmented")).augment == ["b"]
    assert analyse(drawn("b <- a <- d <- c -> y", "a b", a="noise")).augment == []


def test_a_domain_that_only_shifts_the_label_needs_no_augmenting():
    assert analyse(drawn("d -> y -> h", "h")).status == "clear"


def test_an_arrow_of_strength_zero_is_no_path():
    assert analyse(edits.set_strength(figure_1(), "c", "d", 0)).status == "clear"


def test_augmenting_the_whole_input_damages_the_label():
    answer = analyse(figure_1(x="augmented"))
    assert (answer.status, answer.carry_label) == ("closed", ["h_y"])


def test_an_input_without_features_is_seen_whole():
    answer = analyse(drawn("c -> {d y} -> x"))
    assert answer.augment == answer.carry_label == ["x"]


def test_marks_that_do_nothing_are_pointed_out():
    assert "does nothing" in analyse(figure_1(d="augmented")).warnings[0]
    assert "does not see" in analyse(edits.disconnect(figure_1(), "h_y", "x")).warnings[0]


@pytest.mark.parametrize(
    ("graph", "wanted"),
    [
        (Graph(), "first node"),
        (drawn("y -> h", "h"), "“site”"),
        (drawn("d -> h", "h"), "“class”"),
        (drawn("d -> y"), "“feature”"),
        (figure_1(x="noise"), "Move the intervention"),
    ],
)
def test_an_incomplete_graph_says_what_to_add(graph, wanted):
    (step,) = analyse(graph).missing
    assert wanted in step


@pytest.mark.parametrize(
    ("preset", "alone", "given_y"),
    [("chain", False, True), ("confounder", False, True), ("collider", True, False), ("do-y", True, True)],
)
def test_figure_8(preset, alone, given_y):
    graph = presets()[f"figure-8-{preset}"]
    assert independence(graph, "x", "z").independent == alone
    assert independence(graph, "x", "z", ["y"]).independent == given_y


def test_independence_shows_a_path_and_refuses_a_muddled_question():
    assert "a → b ← c is open" in independence(drawn("a -> b <- c; b -> e"), "a", "c", ["e"]).answer
    assert "nobody observes" in independence(figure_1(), "d", "y", ["c"]).answer
    with pytest.raises(LabError, match="two different"):
        independence(figure_1(), "d", "y", ["y"])


@pytest.mark.parametrize("seed", range(12))
def test_d_separation_is_zero_partial_correlation(seed):
    graph = random_graph(seed, size=6, treatments=["none"] * 6 + ["noise", "fixed"])
    model = LinearSCM(graph, Settings(dimensions=2, weight_scale=0.8, noise=1, seed=seed))
    answers = set()
    for pair in combinations(graph.names, 2):
        others = [name for name in graph.names if name not in pair]
        for given in (one for size in range(4) for one in combinations(others, size)):
            whole = model.values([*pair, *given]).covariance[0]
            partial = whole[:4, :4] - whole[:4, 4:] @ np.linalg.pinv(whole[4:, 4:]) @ whole[4:, :4]
            vanishes = np.abs(partial[:2, 2:]).max() < 1e-9
            assert independence(graph, *pair, given).independent == vanishes
            answers.add(vanishes)
    assert answers == {True, False}


@pytest.mark.parametrize("seed", range(20))
def test_listed_paths_are_those_that_the_textbook_rule_leaves_open(seed):
    dag = random_graph(seed, density=0.45).digraph()
    first, second, *given = np.random.default_rng(seed).permutation(list(dag))[:4].tolist()

    def passes(before, node, after):
        if dag.has_edge(before, node) and dag.has_edge(after, node):
            return bool({node, *nx.descendants(dag, node)} & set(given))
        return node not in given

    every = nx.all_simple_paths(dag.to_undirected(), first, second)
    expected = {tuple(path) for path in every if all(map(passes, path, path[1:], path[2:]))}
    paths, complete = open_paths(dag, [first], [second], given)
    assert complete
    assert sorted(paths) == sorted(expected)
    assert list(map(len, paths)) == sorted(map(len, paths))


def test_advice_is_enough_and_is_given_only_when_a_model_would_take_the_shortcut():
    settings = Settings(dimensions=2, weight_scale=0.7, noise=1, repeats=2)
    statuses = set()
    for seed in range(60):
        graph = random_graph(seed, treatments=["none"] * 7 + ["noise"])
        answer, simulation = analyse(graph), Simulation(graph, settings)
        domain, label = simulation.features.of_domain, simulation.features.of_label

        def weight_on(names, graph=graph, label=label):
            whole = (
                LinearSCM(graph, settings).values([*graph.with_role("label"), *names, *label]).covariance[0]
            )
            return np.abs(np.linalg.solve(whole[2:, 2:], whole[2:, :2])[: 2 * len(names)]).max(initial=0)

        assert (weight_on(domain) > 1e-9) == (answer.status == "open")
        assert weight_on([name for name in domain if name not in answer.augment]) < 1e-9
        statuses.add(answer.status)
    assert statuses == {"open", "closed", "clear"}


def test_a_dense_graph_lists_only_its_shortest_paths():
    answer = analyse(random_graph(1, size=100, density=1))
    assert (answer.status, answer.all_paths_listed) == ("open", False)
    assert len(answer.spurious_paths) == MAX_PATHS
    assert "at least" in answer.verdict
