import json
import subprocess
import sys
from pathlib import Path

import pytest

from sda_lab.core.causal import dagitty, edits
from sda_lab.core.causal.files import from_link, load_graph, presets, read_graph, to_json, to_link
from sda_lab.core.causal.graph import Graph
from sda_lab.core.errors import LabError
from tests.causal.graphs import drawn, figure_1, random_graph

DATA = Path(__file__).parent / "data"


def arrows(graph):
    return sorted(">".join(edge.ends) for edge in graph.edges)


def test_version_1_files_and_links_open():
    graph = load_graph(DATA / "version-1.json")
    assert (graph.node("d").treatment, graph.node("d").value, graph.edges[0].strength) == (
        "fixed",
        -1.5,
        -2.5,
    )
    assert (graph.node("c").hidden, graph.node("ŷ").position) == (True, (270, 280))
    assert from_link((DATA / "version-1.link.txt").read_text().strip()) == graph


def test_newer_versions_are_refused():
    with pytest.raises(LabError, match=r"format 2.*Update"):
        read_graph('{"layers": [], "version": 2, "nodes": 7}')
    with pytest.raises(LabError, match="newer"):
        from_link("2.abc")


@pytest.mark.parametrize("token", ["", "1.", "1.é", "cows", to_link(figure_1())[:-9]])
def test_a_damaged_link_says_so(token):
    with pytest.raises(LabError, match="damaged"):
        from_link(token)


@pytest.mark.parametrize(
    "graph",
    [
        *presets().values(),
        Graph(),
        load_graph(DATA / "version-1.json"),
        *(
            edits.change_node(figure_1(), "c", name=name)
            for name in ('a "b" -> {c}', "a\\", '\\"', "# //", "edge", "dag")
        ),
    ],
)
def test_graphs_survive_every_format(graph):
    assert read_graph(to_json(graph)) == from_link(to_link(graph)) == graph
    back = read_graph(dagitty.write(graph))
    assert [node.but(position=None) for node in back.nodes] == [
        node.but(position=None) for node in graph.nodes
    ]
    assert (back.title, back.note, back.edges) == (graph.title, graph.note, graph.edges)


def test_the_presets_are_the_papers_graphs():
    assert len(presets()) == 14
    assert arrows(presets()["figure-1"]) == ["c>d", "c>y", "d>h_d", "h_d>x", "h_y>x", "y>h_y"]
    assert [node.name for node in presets()["figure-1"].nodes if node.hidden] == ["c", "h_d", "h_y"]
    assert arrows(presets()["figure-6"]) == ["d>h_d", "h_d>x", "h_y>x", "y>h_d", "ŷ>h_y", "ŷ>y"]


def test_text_from_the_dagitty_site():
    graph = load_graph(DATA / "site.dagitty.txt")
    assert (graph.with_role("domain"), graph.with_role("label")) == (["Hôpital"], ["Diagnosis"])
    (cause,) = graph.with_role("confounder")
    assert [node.name for node in graph.nodes if node.hidden] == ["Stain colour", cause]
    assert arrows(graph) == [
        "Age>Diagnosis",
        "Hôpital>Stain colour",
        f"{cause}>Diagnosis",
        f"{cause}>Hôpital",
    ]
    age, hospital, diagnosis = (graph.node(name).position for name in ("Age", "Hôpital", "Diagnosis"))
    assert age[0] < hospital[0] == diagnosis[0]
    assert hospital[1] < age[1] < diagnosis[1]
    assert "Age" in graph.note


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dag{a->b<-c}", "a>b c>b"),
        ("dag { a -> {b c} -> e }", "a>b a>c b>e c>e"),
        ("dag G { a -> { b -> c } ; a -> b }", "a>b a>c b>c"),
        ("{a b} -> c", "a>c b>c"),
        ('dag { x.1 -> 2 [beta=-.3] "node" -> 2 }', "node>2 x.1>2"),
        ("dag { a <-> b b <-> a U1 }", "U2>a U2>b"),
        ("# mine\ndigraph { node [shape=box]; a -> b // why\n}", "a>b"),
    ],
)
def test_dagitty_grammar(text, expected):
    assert arrows(read_graph(text)) == expected.split()


@pytest.mark.parametrize("name", ["site.dagitty.txt", "version-1.json"])
def test_files_saved_on_windows_or_a_mac_read_the_same(name):
    text = (DATA / name).read_text(encoding="utf-8")
    for changed in (
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.replace("ô", "o\u0302"),
    ):
        assert read_graph(changed.encode()) == read_graph(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dag {\na -> b\nc ->\n}", "Line 3: expected a node’s name"),
        ("dag {\na -> b\n", "Line 2: .* close the “{” of line 1"),
        ("dag {\na -> b\nb -> c\nc -> a\n}", "Line 4: .*cycle"),
        ("dag {\na -- b }", "Line 2: .*direction"),
        ('dag {\n\n"a -> b }', "Line 3: .*never closed"),
        ('dag {\na [pos="1,5,2"] }', "Line 2: .*two numbers"),
        ('dag {\na [role="boss"] }', "Line 2: .*role"),
        ("dag {\n“a” -> b }", "Line 2: .*straight quotes"),
        ("dag {\na [latent\nb -> c\n}", "close the “.” of line 2"),
        ("dag { a }\ndag { b }", "Line 2: expected nothing"),
        ("My model\ndag { a -> b }", "Line 1: remove the text"),
        ("pag { a -> b }", "Use a dag"),
        ("a,b\n1,2", "Line 1: expected DAGitty"),
        ("dag {\n" + " ".join(map(str, range(101))) + "}", "Line 2: .*at most 100"),
        ("dag " + "{" * 5000, "nested"),
        ("dag {\né }".encode("cp1252"), "Line 2: .*UTF-8"),
        (b" \n", "empty"),
        (b"a" * 2_000_001, "too large"),
        ('{"nodes": [\n{"name": "a"},\n]}', "Line 3: .*JSON"),
        ('{"cells": []}', "not an SDA Lab graph"),
        ('{"nodes": [{"name": "a", "colour": 1}]}', "Node 1.*colour"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_unreadable_text_names_its_line_or_cause(content, message):
    with pytest.raises(LabError, match=message):
        read_graph(content)


def test_what_a_format_cannot_hold_is_refused():
    with pytest.raises(LabError, match="Rename"):
        dagitty.write(drawn('"node" -> b'))
    dense = random_graph(0, size=100, density=1)
    with pytest.raises(LabError, match="too large for a link"):
        to_link(dense.but(edges=[edge.but(strength=1 / (n + 1)) for n, edge in enumerate(dense.edges)]))


def test_the_graph_command(cli, tmp_path):
    (tmp_path / "mine.txt").write_text(cli("graph", "figure-1", "--export", "dagitty")[1], encoding="utf-8")
    status, out, _ = cli("graph", tmp_path / "mine.txt", "--json", "--independent", "d", "y", "--given", "c")
    result = json.loads(out)
    assert (status, result["nodes"], result["edges"][0]) == (
        0,
        ["c", "d", "y", "h_d", "h_y", "x"],
        ["c", "d"],
    )
    assert (result["spurious_paths"], result["augment"]) == ([["h_d", "d", "c", "y"]], ["h_d"])
    assert result["independent"] is True
    assert "h_d ← d ← c → y" in cli("graph", "figure-1")[1]


def test_the_simulate_command(cli):
    result = json.loads(cli("simulate", "--repeats", 30, "--dimensions", 4, "--json")[1])
    cells = {(cell["domain_dims"], cell["label_dims"]): cell for cell in result["grid"]}
    assert len(cells) == 25
    assert cells[0, 0]["mse"] == result["erm"] > result["label_features_only"]
    assert cells[4, 0]["standard_error"] > 0
    assert "label features only" in cli("simulate", "story-pathology-labs", "--repeats", 5)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["graph", "missing.json"], "figure-1"),
        (["graph", "figure-1", "--independent", "d", "q"], "no node named q"),
        (["simulate", "figure-8-chain"], "“domain”"),
        (["simulate", "--repeats", "1"], "repeats"),
        (["simulate", "--noise", "nan"], "noise"),
    ],
)
def test_bad_input_exits_with_status_2(cli, arguments, cause):
    status, out, error = cli(*arguments)
    assert (status, out) == (2, "")
    assert cause in error


def test_neither_page_imports_torch():
    script = "import sys, sda_lab.pages.graph, sda_lab.pages.simulator; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
