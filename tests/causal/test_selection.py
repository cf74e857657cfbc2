from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from sda_lab.core.causal import dagitty
from sda_lab.core.causal.adjustment import Adjustment
from sda_lab.core.causal.analysis import analyse, independence
from sda_lab.core.causal.edits import change_node
from sda_lab.core.causal.effect import attempt, effect
from sda_lab.core.causal.graph import Graph
from tests.causal.graphs import drawn

SURVEY = "dag { x [exposure] y [outcome] s [selected] x -> y  x -> s  z -> s  z -> y }"


def test_selection_on_a_collider_opens_a_path_that_adjusting_closes():
    graph = dagitty.read(SURVEY)
    assert effect(graph).adjustment_sets == [["z"]] and attempt(graph).biasing.paths == [("x", "s", "z", "y")]
    assert attempt(graph, ["z"]).is_right and not independence(graph, "x", "z").independent
    assert (
        dagitty.read(dagitty.write(graph)).selected
        == Graph.from_json(graph.model_dump_json()).selected
        == ["s"]
    )

    x, z, noise, chance = np.random.default_rng(0).normal(size=(4, 20_000))
    y, is_in = x + 2 * z + noise, x + z + chance > 0
    slopes = [np.linalg.lstsq(np.c_[x, x**0, *more][is_in], y[is_in])[0][0] for more in ([], [z])]
    assert slopes[0] < 0.7 and slopes[1] == pytest.approx(1, abs=0.05)


def test_nothing_undoes_selection_on_the_outcome():
    found = effect(dagitty.read("dag { x [exposure] y [outcome] s [selected] x -> y -> s }"))
    assert found.adjustment_sets == [] and "selected on s" in found.verdict


def test_cases_may_be_selected_on_the_site():
    graph = change_node(drawn("d <- c -> y  d -> h <- u -> y", features="h"), "d", selected=True)
    assert analyse(graph).spurious_paths == [("h", "u", "y")] and analyse(graph).carry_label == ["h"]


@pytest.mark.parametrize("seed", range(40))
def test_the_sets_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    names = [*rng.permutation([*"xysabcd"]).tolist()]
    dag = nx.DiGraph([pair for pair in combinations(names, 2) if rng.random() < 0.35])
    dag.add_nodes_from(names)
    subsets = [{*some} for size in range(5) for some in combinations("abcd", size)]
    valid = [one for one in subsets if Adjustment(dag, ["x"], ["y"]).will_do(one | {"s"})]
    minimal = sorted(sorted(one) for one in valid if not any(other < one for other in valid))
    assert sorted(Adjustment(dag, ["x"], ["y"], selected=["s"]).minimal_sets()) == minimal
