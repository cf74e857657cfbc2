import json
import subprocess
import sys
from pathlib import Path

import pytest

from sda_lab.core.causal import dagitty, edits, pictures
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
    with pytest.raises(LabError, match=r"format version 2.*Upgrade"):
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
        edits.move_mark(figure_1(), "exposure", "h_d"),
        edits.move_mark(figure_1(), "outcome", "d"),
        edits.move_mark(edits.move_mark(drawn("a -> y"), "exposure", "a"), "outcome", "y"),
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
        ("dag { site->IL-6->y TNF-α<-HLA-B-27 }", "HLA-B-27>TNF-α IL-6>y site>IL-6"),
        ("dag { a -> b, c -> e }", "a>b c>e"),
        ("digraph { a, b -> c, e }", "a>c a>e b>c b>e"),
        ("digraph { y -> u -> v [color=red][dir=back]; u -> x }", "u>x u>y v>u"),
        ("digraph { a -> b [dir=both]; c -> e [dir=both, arrowhead=none] }", "U1>a U1>b e>c"),
        ("digraph { { Edge [dir=back] a -> b; b -> c [dir=forward] } c -> e }", "b>a b>c c>e"),
        ("digraph { u -> subgraph { x; y } -> z }", "u>x u>y x>z y>z"),
        ("strict digraph { subgraph s { a -> b } /* c -> a */ u:p:n -> SUBGRAPH s { } }", "a>b u>a u>b"),
        ("a%20b E @0,0\nc d O @1,0\nu 1\n\na%20b c d @0.5,1\nu a%20b c d", "a b>c d|u>a b|u>c d"),
        ("\na E\nb O\nc\n \na b c\n\nb a\n", "U1>a U1>b a>c"),
        ("a E\nb O\nc U\n\n0 1 0\n0 0 0\n1 1 0", "a>b c>a c>b"),
    ],
)
def test_dagitty_grammar(text, expected):
    assert arrows(read_graph(text)) == expected.split("|" if "|" in expected else " ")


def test_the_older_format_says_what_the_newer_does():
    older = "site E @0,0\ny O @1,0\nu U @0.5,1\nage A @2,2\n\nsite y\nu site y\n"
    newer = """dag { site [exposure,pos="0,0"] y [outcome,pos="1,0"] u [latent,pos="0.5,1"]
        age [adjusted,pos="2,2"] site -> y  u -> { site y } }"""
    assert read_graph(older) == read_graph(older.replace("\n", "\r\n").encode()) == read_graph(newer)


def test_our_own_dot_opens_the_right_way_up():
    back = read_graph(pictures.to_dot(figure_1()))
    assert back.edges == figure_1().edges and not any(node.description for node in back.nodes)
    assert back.node("d").position[1] < back.node("y").position[1]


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
        ("dag {\na -> IL -6 -> b }", "Line 2: .*hyphen"),
        ("dag {\na -> b#1 -> c\n}", "Line 2: cannot read “#”"),
        ("dag {\na -> ; b }", "Line 2: expected a node’s name"),
        ("dag {\na:b -> c }", "Line 2: .*“:”"),
        ("dag {\na [exposur] }", "Line 2: .*“exposur”"),
        ("dag {\na [latent=false] }", "Line 2: .*“latent”"),
        ("dag {\na [exposure,outcome] }", "Line 2: .*both"),
        ("dag {\na -> b [outcome] }", "Line 2: .*own line"),
        ("digraph {\na -> b [dir=none] }", "Line 2: .*direction"),
        ("digraph { edge [arrowhead=none]\na -> b }", "Line 2: .*direction"),
        ("digraph {\na -> b [dir=up] }", "Line 2: .*forward, back or both"),
        ("digraph {\na -> b [style=invis] }", "Line 2: .*invisible"),
        ("digraph {\na -> b [lhead=cluster_1] }", "Line 2: .*cluster"),
        ("digraph {\na -> subgraph s }", "Line 2: expected “{”"),
        ("a E\nb O\n\na b\na c", "Line 5: “c” is not among"),
        ("a E\nb O\na b", "Line 3: .*empty line"),
        ("a E\nb O\n\n0 1\n0", "Line 5: .*2 rows of 2"),
        ("a E\nb O\nc 1\n\na b\nb c\nc a", "Line 7: .*cycle"),
        ("pag { a -> b }", "Use a dag"),
        ("a,b\n1,2", "Line 1: expected DAGitty"),
        ("dag {\n" + " ".join(map(str, range(101))) + "}", "Line 2: .*at most 100"),
        ("dag " + "{" * 5000, "nested"),
        ("dag {\né }".encode("cp1252"), "Line 2: .*UTF-8"),
        (b" \n", "empty"),
        (b"a" * 2_000_001, "too large"),
        ('{"nodes": [\n{"name": "a"},\n]}', "not valid JSON at line 3, column 1"),
        ('{"cells": []}', "not an SDA Lab graph"),
        ('{"nodes": [{"name": "a", "colour": 1}]}', "Node 1.*colour"),
        ('{"nodes": [{"name": "a"}, {"name": "b", "role": "boss"}]}', "Node 2: “role” .* domain, label"),
        ('{"nodes": [{"name": "a", "position": [1]}]}', "Node 1: “position” .* two numbers"),
        ('{"nodes": [], "edges": [{"source": "a"}]}', "Edge 1: “target” is missing"),
        ('{"version": "1", "nodes": []}', "without quotation marks"),
        ('{"title": null, "nodes": []}', "“title” cannot be “null”"),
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


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("e [exposure] o [outcome] e -> o", [], [[]]),
        ("e [exposure] o [outcome] e <-> o", [], []),
        ("e [exposure] o [outcome] e <- a <- b -> o", [], [["a"], ["b"]]),
        ("e [exposure] o [outcome] e <- a <- b -> o", ["--exposure", "a"], [["b"]]),
        ("e [exposure] e -> o", [], "absent"),
    ],
)
def test_the_graph_command_gives_adjustment_sets(cli, tmp_path, text, flags, expected):
    (tmp_path / "mine.txt").write_text(f"dag {{ {text} }}")
    result = json.loads(cli("graph", tmp_path / "mine.txt", "--json", *flags)[1])
    assert result.get("adjustment_sets", "absent") == expected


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
        (["simulate", "figure-8-chain"], "“site”"),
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
