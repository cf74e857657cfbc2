import re
from itertools import combinations
from math import dist
from xml.etree import ElementTree

import numpy as np
import pytest

from sda_lab.core.causal import boxes, edits, layout, pictures, store
from sda_lab.core.causal.files import presets
from sda_lab.core.causal.graph import CycleError, Graph, Node
from sda_lab.core.errors import LabError
from tests.causal.graphs import drawn, figure_1, random_graph


def test_an_arrow_that_closes_a_cycle_is_refused_with_the_cycle():
    with pytest.raises(CycleError, match="x → d → h_d → x") as refusal:
        edits.connect(figure_1(), "x", "d")
    assert refusal.value.cycle == ["x", "d", "h_d", "x"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda graph: edits.connect(graph, "c", "c"), "cycle"),
        (lambda graph: edits.connect(graph, "c", "d"), "already an arrow"),
        (lambda graph: edits.connect(graph, "c", "q"), "not a node"),
        (lambda graph: edits.add_node(graph, " d "), "already a node"),
        (lambda graph: edits.add_node(graph, " "), "needs a name"),
        (lambda graph: edits.change_node(graph, "c", name="y"), "already a node"),
        (lambda graph: edits.change_node(graph, "c", role="boss"), "role"),
        (lambda graph: edits.set_strength(graph, "c", "d", float("nan")), "strength"),
    ],
)
def test_bad_edits_name_their_cause(edit, cause):
    with pytest.raises(LabError, match=cause):
        edit(figure_1())


def test_arrows_follow_a_rename_and_go_with_a_deleted_node():
    graph = edits.change_node(drawn("a -> b -> c; a -> c"), "b", name="middle")
    assert [edge.ends for edge in graph.edges] == [("a", "middle"), ("middle", "c"), ("a", "c")]
    assert [edge.ends for edge in edits.delete_node(graph, "middle").edges] == [("a", "c")]


def test_the_limit_is_100_nodes():
    full = Graph(nodes=[Node(name=str(number)) for number in range(100)])
    with pytest.raises(LabError, match="at most 100"):
        edits.add_node(full, "one more")


@pytest.mark.parametrize("seed", range(5))
def test_tidy_puts_causes_left_of_effects_and_nodes_apart(seed):
    graph = random_graph(seed, size=15, density=0.2)
    at = layout.positions(layout.tidy(graph))
    assert all(at[edge.source][0] < at[edge.target][0] for edge in graph.edges)
    assert min(dist(*pair) for pair in combinations(at.values(), 2)) > 3 * boxes.RADIUS


@pytest.mark.parametrize("seed", range(5))
def test_long_names_are_whole_and_no_two_nodes_overlap(seed):
    random, graph = np.random.default_rng(seed), random_graph(seed, size=12)
    for name in graph.names:
        long = name + random.choice(["", " W" * 40, "病" * 60, " blood pressure at the first visit"])
        place = random.integers(0, 4, 2) * 90
        graph = edits.change_node(graph, name, name=long, description=long, position=place.tolist())
    nodes = pictures.scene(graph)["nodes"]
    for node in nodes:
        assert "".join(node["lines"]).replace(" ", "") == node["name"].replace(" ", "")
    for a, b in combinations(sorted(nodes, key=lambda node: node["position"][1]), 2):
        across, down = np.subtract(b["position"], a["position"])
        assert abs(across) >= a["aside"] + b["aside"] or down >= a["below"] + b["half_height"]
    assert layout.apart(layout.apart(graph)) == layout.apart(graph)
    assert all(layout.apart(preset) == preset for preset in presets().values())


def test_only_an_arrow_that_would_cross_a_node_bends():
    assert [bool(bend) for bend in layout.bends(drawn("a -> b -> c; a -> c"))] == [False, False, True]


def test_an_intervention_is_a_square_with_faded_arrows():
    graph = figure_1(h_d="noise")
    svg = ElementTree.fromstring(pictures.to_svg(graph))
    squares = [group[1].text for group in svg.findall("{*}g[@transform]") if group[0].get("rx") == "3"]
    assert squares == ["h_d"]
    assert len(svg.findall("{*}g[@opacity='0.25']")) == 1
    dot = pictures.to_dot(graph)
    assert re.findall(r'"(\w+)" \[.*shape=box', dot) == ["h_d"]
    assert re.findall(r'"(\w+)" -> "(\w+)".*dashed', dot) == [("d", "h_d")]


def test_names_stay_text_in_svg_and_dot():
    name = '<b>"&amp;\\N\\'
    graph = edits.change_node(figure_1(), "c", name=name + "\x07").but(title="</title><script>")
    svg = ElementTree.fromstring(pictures.to_svg(graph))
    assert name in [text.text for text in svg.findall(".//{*}text")]
    assert svg.find("{*}title").text == "</title><script>"
    assert r'"<b>\"&amp;\\N\\" [label="<b>\"&amp;amp;\\N\\"' in pictures.to_dot(graph)


def test_saving_keeps_any_name_and_never_overwrites_unasked():
    name = "../Lesson 1: cows?"
    store.save(figure_1(), name)
    with pytest.raises(LabError, match="Another graph"):
        store.save(drawn("a -> b"), name)
    assert store.saved()[name].nodes == figure_1().nodes
    store.delete(name)
    assert store.saved() == {}


def test_the_last_ten_replaced_drawings_are_kept():
    store.rescue(presets()["figure-6"])
    assert store.saved() == {}
    for number in range(12):
        store.rescue(drawn(f"a -> n{number}"))
    assert {graph.names[1] for graph in store.saved().values()} == {f"n{number}" for number in range(2, 12)}


def test_a_drawing_from_a_newer_version_is_set_aside(home):
    store.set_current(figure_1())
    (home / "graphs/current.json").write_text('{"version": 2}')
    with pytest.raises(LabError, match=r"newer SDA Lab wrote\. Upgrade"):
        store.current()
    assert store.current() is None
    assert [path.read_text() for path in home.glob("graphs/unreadable-*")] == ['{"version": 2}']
