import numpy as np
import pytest

from sda_lab import LabError, compare, inspect
from sda_lab.core.causal import dagitty, edits
from sda_lab.core.causal.files import presets, read_graph
from sda_lab.core.data.worlds.generate import of_digits
from sda_lab.core.data.worlds.looks import LOOKS
from sda_lab.core.data.worlds.world import World
from sda_lab.core.preview.equivariance import square


def bound(**looks):
    graph = presets()["figure-1"]
    for node, look in looks.items():
        graph = edits.change_node(graph, node, shows=look)
    return graph


def tie(world, is_test):
    _, labels, looks = world.draw(20_000, np.random.default_rng(0), is_test=is_test)
    return np.corrcoef(labels, looks["hue"])[0, 1]


def test_confounding_ties_the_look_to_the_label_but_not_in_the_test():
    none, some, strong = (
        tie(World(graph=bound(h_d="hue"), confounding=one), False) for one in (0, 0.6, 0.95)
    )
    assert abs(none) < 0.03 and 0.2 < some < 0.36 and strong > 0.8
    assert abs(tie(World(graph=bound(h_d="hue")), True)) < 0.03


@pytest.mark.parametrize("treatment", ["noise", "fixed"])
def test_an_intervention_breaks_the_tie_and_leaves_nothing_to_find(treatment):
    world = World(graph=edits.change_node(bound(h_d="hue"), "h_d", treatment=treatment, value=0.5))
    assert world.planted == () and (treatment == "fixed" or abs(tie(world, False)) < 0.03)


def test_a_look_of_the_label_is_not_to_be_augmented():
    assert World(graph=bound(h_d="position", h_y="hue")).planted == ("translate",)


def test_the_pictures_show_what_was_drawn():
    data = of_digits(World(graph=bound(h_d="exposure"), images_per_domain=50, classes=3), 0)
    peaks = [np.median(data.training_images([name]).pixels().max(axis=(1, 2, 3))) / 255 for name in "ABC"]
    assert peaks == pytest.approx([0.34, 0.58, 0.99], abs=0.05)
    assert len(set(data.pool.groups)) == len(data.pool)


@pytest.mark.parametrize("look", LOOKS)
def test_figure_3_commutes_for_the_matching_augmentation_alone(look):
    assert square(look, LOOKS[look].undone_by, 7).mismatch < 0.3
    assert square(look, "vflip", 7).mismatch > 0.7


def test_a_binding_survives_dagitty():
    assert read_graph(dagitty.write(bound(h_d="blur"))).node("h_d").shows == "blur"


def test_a_saved_world_is_a_data_set_and_the_run_is_held_against_its_truth(tmp_path):
    path = tmp_path / "Tints.world.json"
    path.write_text(World(graph=bound(h_d="hue"), images_per_domain=200, confounding=0.95).to_file())
    assert path.stat().st_size < 3000 and list(inspect(path)["counts"]) == ["A", "B", "C", "test"]
    run = compare(path, candidates="hue,hflip", seeds=1, rule="guarded")
    (selection,), (erm, sda) = run["selections"], run["results"]
    assert selection["selected"] == selection["planted"] == ["hue"]
    assert sda["held_out"] == "test" and sda["accuracy"] > erm["accuracy"] + 0.05


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"nodes": []}', "not a world"),
        ("{", "not JSON"),
        ('{"graph": {}}', "role site"),
        ('{"version": 2, "graph": {}}', "newer"),
    ],
)
def test_a_bad_world_says_why(content, cause, tmp_path):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(LabError, match=cause):
        inspect(tmp_path / "a.json")
