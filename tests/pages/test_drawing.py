"""When saving needs consent, and which replaced drawing is offered back."""

import hashlib

import pytest

from sda_lab import LabError
from sda_lab.core.causal import edits, files, store
from sda_lab.core.causal.graph import Graph
from sda_lab.pages.parts.graph.drawing import Drawing
from tests.causal.graphs import drawn, figure_1
from tests.files import write_folder


@pytest.fixture
def drawing():
    """The saved graph A is open."""
    drawing = Drawing(figure_1())
    drawing.open(store.save(drawn("a -> b"), "A"))
    return drawing


def add(drawing, name):
    drawing.edit(edits.add_node(drawing.graph, name, position=(0, 0)))


def test_the_same_graph_is_saved_again_without_consent(drawing):
    add(drawing, "c")
    drawing.save("A", replace=False)
    drawing.undo()
    drawing.open(figure_1())
    drawing.undo()
    add(drawing, "e")
    drawing.save("A", replace=False)
    assert store.saved()["A"].names == ["a", "b", "e"]


@pytest.mark.parametrize(
    "move_on",
    [
        lambda drawing: drawing.open(Graph()),
        lambda drawing: drawing.open(drawn("p -> q").but(title="A")),
        lambda drawing: drawing.undo(),
        lambda drawing: drawing.save("B", replace=False),
        lambda drawing: [drawing.edit(edits.delete_node(drawing.graph, name)) for name in "ab"],
        lambda drawing: store.save(drawn("p -> q"), "A", overwrite=True),
    ],
    ids=["cleared", "a namesake", "undone", "saved as B", "emptied by hand", "replaced in another tab"],
)
def test_another_graph_needs_consent(drawing, move_on):
    move_on(drawing)
    add(drawing, "new")
    before = store.saved()["A"]
    with pytest.raises(LabError, match="Another graph"):
        drawing.save("A", replace=False)
    assert store.saved()["A"] == before


def test_the_users_own_drawing_stays_on_offer_while_they_look_at_others(drawing):
    assert not drawing.set_aside
    add(drawing, "c")
    mine = drawing.graph
    for arrows in ("p -> q", "q -> r"):
        drawing.open(drawn(arrows))
    drawing.bring_back(drawing.set_aside)
    assert store.current() == mine and not drawing.set_aside


def test_bringing_one_back_keeps_the_other_and_a_second_click_does_nothing(drawing):
    add(drawing, "c")
    mine = drawing.graph
    drawing.open(Graph())
    add(drawing, "new")
    kept = drawing.set_aside
    for _ in range(2):
        drawing.bring_back(kept)
    assert drawing.graph == mine and store.saved()[drawing.set_aside.name].names == ["new"]


def rescue_a_dozen():
    for number in range(12):
        store.rescue(drawn(f"a -> n{number}"))


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_graph_saved_under_the_offered_name_is_kept_for_good(drawing, is_edited):
    add(drawing, "c")
    drawing.open(Graph())
    drawing.open(store.saved()["Unsaved drawing 1"])
    if is_edited:
        add(drawing, "d")
    drawing.save(drawing.graph.title, replace=False)
    rescue_a_dozen()
    assert store.saved()["Unsaved drawing 1"] == drawing.graph
    assert len(store.saved()) == 2 + store.MAX_RESCUED


def test_a_rescued_drawing_needs_consent_to_be_replaced_and_can_be_deleted():
    store.rescue(drawn("a -> b"))
    with pytest.raises(LabError, match="Another graph"):
        store.save(drawn("p -> q"), "Unsaved drawing 1")
    store.delete("Unsaved drawing 1")
    assert store.saved() == {}


def test_what_an_earlier_release_kept_under_such_a_name_stays(home):
    """It kept rescued drawings among the saved graphs, and nothing tells them apart."""
    graph = drawn("p -> q").but(title="Unsaved drawing 1")
    name = hashlib.sha256(graph.title.encode()).hexdigest()[:16]
    write_folder(home, {f"graphs/saved/{name}.json": files.to_json(graph).encode()})
    rescue_a_dozen()
    assert store.saved()[graph.title].edges == graph.edges
