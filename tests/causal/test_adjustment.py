from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from sda_lab.core.causal import adjustment
from sda_lab.core.causal.adjustment import Adjustment
from sda_lab.core.causal.open_paths import MAX_PATHS
from tests.causal.graphs import drawn, random_graph


def subsets(names):
    return [set(some) for size in range(len(names) + 1) for some in combinations(names, size)]


def question(seed):
    random = np.random.default_rng(seed)
    dag = random_graph(seed, size=8, density=random.uniform(0.2, 0.5)).digraph()
    names = [str(name) for name in random.permutation(list(dag))]
    exposures, outcomes = names[: 1 + (seed % 4 == 0)], names[2 : 3 + (seed % 5 == 0)]
    if seed % 2:
        exposures, outcomes = ["v5"], ["v7"]
    others = [name for name in names if name not in exposures + outcomes]
    return dag, exposures, outcomes, others[: seed % 3], others[seed % 3 :]


def is_open(dag, path, given):
    for before, name, after in zip(path, path[1:], path[2:], strict=False):
        if dag.has_edge(before, name) and dag.has_edge(after, name):
            if not given & {name, *nx.descendants(dag, name)}:
                return False
        elif name in given:
            return False
    return True


def proper_paths(dag, exposures, outcomes):
    """The causal paths and the others, by walking every one."""
    paths = [
        tuple(path)
        for exposure in exposures
        for outcome in outcomes
        for path in nx.all_simple_paths(dag.to_undirected(), exposure, outcome)
        if not set(path[1:]) & set(exposures)
    ]
    causal = [path for path in paths if all(dag.has_edge(*step) for step in pairwise(path))]
    return causal, [path for path in paths if path not in causal]


def test_adjustment_sets_and_biasing_paths_match_brute_force():
    kinds = set()
    for seed in range(200):
        dag, exposures, outcomes, hidden, observed = question(seed)
        causal, others = proper_paths(dag, exposures, outcomes)
        cut = nx.restricted_view(dag, (), list(dag.in_edges(exposures)))
        forbidden = {
            one for path in causal for name in path[1:] for one in {name, *nx.descendants(cut, name)}
        }
        valid = [
            given
            for given in subsets(observed)
            if not given & forbidden and not any(is_open(dag, path, given) for path in others)
        ]
        minimal = [sorted(given) for given in valid if not any(other < given for other in valid)]
        found = (rule := Adjustment(dag, exposures, outcomes)).minimal_sets(hidden)
        assert sorted(found) == sorted(minimal), seed
        kinds.add("none needed" if found == [[]] else min(len(found), 2))

        given = set(observed[: seed % 4])
        assert rule.will_do(given) == (given in valid), seed
        if len(outcomes) == 1:
            listed, is_complete = rule.biasing_paths(given)
            biasing = {path for path in others if is_open(dag, path, given)}
            assert set(listed) <= biasing and len(set(listed)) == min(len(biasing), MAX_PATHS), seed
            assert is_complete == (len(biasing) <= MAX_PATHS)
    assert kinds == {"none needed", 0, 1, 2}


def test_regression_on_an_adjustment_set_gives_the_true_effect():
    for seed in range(1, 80, 2):
        dag, (exposure,), (outcome,), hidden, _ = question(seed)
        names = list(dag)
        weights = nx.to_numpy_array(dag, weight=None) * np.random.default_rng(seed).uniform(0.5, 2, (8, 8))
        effects = np.linalg.inv(np.eye(8) - weights)
        covariance, x, y = effects.T @ effects, names.index(exposure), names.index(outcome)
        for given in Adjustment(dag, [exposure], [outcome]).minimal_sets(hidden):
            inputs = [x, *map(names.index, given)]
            slopes = np.linalg.solve(covariance[np.ix_(inputs, inputs)], covariance[inputs, y])
            assert slopes[0] == pytest.approx(effects[x, y], abs=1e-8)


@pytest.mark.parametrize(
    ("arrows", "hidden", "expected"),
    [
        ("e -> m -> o", "", [[]]),
        ("e <- a -> m <- b -> o  e -> o", "", [[]]),
        ("e <- a -> m <- b -> o  e <- m -> o  e -> o", "", [["a", "m"], ["b", "m"]]),
        ("e <- u -> o  e -> m -> o", "u", []),
        ("o -> e", "", []),
    ],
)
def test_textbook_graphs(arrows, hidden, expected):
    assert Adjustment(drawn(arrows).digraph(), ["e"], ["o"]).minimal_sets(hidden.split()) == expected


def test_a_graph_with_too_many_sets_to_list_gives_the_first():
    dag = drawn(" ".join(f"e <- a{i} <- b{i} -> o" for i in range(40))).digraph()
    found = Adjustment(dag, ["e"], ["o"]).minimal_sets()
    assert len({tuple(names) for names in found}) == adjustment.MAX_SETS
    assert all(len(names) == 40 for names in found)


def test_every_pair_that_observed_nodes_can_separate_has_one_minimal_statement():
    for seed in range(20):
        dag, hidden = random_graph(seed, size=6).digraph(), ["v1"]
        observed = [name for name in dag if name not in hidden]
        stated = {one[:2]: set(one.given) for one in adjustment.implied_independences(dag, hidden)}
        for pair in combinations(observed, 2):
            paths = list(nx.all_simple_paths(dag.to_undirected(), *pair))
            separating = [
                given
                for given in subsets([name for name in observed if name not in pair])
                if not any(is_open(dag, path, given) for path in paths)
            ]
            assert (pair in stated) == bool(separating)
            if separating:
                assert stated[pair] in separating
                assert not any(given < stated[pair] for given in separating)
