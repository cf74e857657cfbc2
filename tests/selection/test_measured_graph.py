import json

import numpy as np
import pytest

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.causal import dagitty, files
from sda_lab.core.causal.analysis import analyse
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import store
from sda_lab.core.selection.guarded.graph_meter import GraphMeter
from tests.files import tinted_files, write_zip
from tests.planted import tinted_digits


@pytest.fixture(scope="module")
def tinted():
    return tinted_digits()


def test_only_the_matching_recipe_cuts_the_arrow_and_a_wrecking_one_cuts_the_labels(tinted):
    meter = GraphMeter(tinted.pool, seed=0)
    hue, turned, wrecked = (
        meter.under(Recipe.parse(text)) for text in ("hue", "rotation", "brightness:0..0")
    )
    assert [*hue.aspects] == ["colour"] and hue.aspects["colour"].left < 0.1 * hue.aspects["colour"].signal
    assert turned.aspects["colour"].left > 0.9 * turned.aspects["colour"].signal
    assert wrecked.content.left < hue.content.left / 2 and "mostly hides colour" in hue.sentence
    first, _, other, _ = (site for site, _ in hue.examples(tinted)["colour"])
    assert first != other


def test_an_angle_is_one_node_and_the_graph_survives_dagittys_text():
    images = open_dataset("rotated-mnist").pool
    found = GraphMeter(images, seed=0).under(Recipe())
    table = np.histogram2d(images.domains, images.labels, (4, 10))[0]
    expected = table.sum(1)[:, None] * table.sum(0) / table.sum()
    cramer = (((table - expected) ** 2 / expected).sum() / table.sum() / 3) ** 0.5
    assert found.confounding == pytest.approx(cramer, abs=1e-3)
    graph = files.read_graph(dagitty.write(found.graph("rotated-mnist")))
    assert analyse(graph).augment == [*found.aspects] == ["angle"]
    assert (graph.data, graph.node("angle").augmentation) == ("rotated-mnist", "rotation")


def test_one_site_or_alike_sites_have_no_aspect(tinted):
    one = tinted.pool[tinted.pool.domains == 0]
    assert "two sites" in GraphMeter(one, seed=0).under(Recipe()).sentence
    one.domains[::2] = 1
    assert "nothing was found" in GraphMeter(one, seed=0).under(Recipe()).sentence


@pytest.mark.steps(40)
def test_select_gives_the_graph_of_its_training_sites_and_the_report_shows_it(tmp_path, cli):
    data = write_zip(tmp_path / "own.zip", tinted_files())
    _, out, _ = cli("select", data, "--rule", "paper", "--candidates", "hue", "--seeds", "1", "--json")
    summary = json.loads(out)
    graph, run = files.read_graph(summary["graph"]), store.get(summary["id"])
    assert graph.with_role("feature") == ["content", "colour"] and graph.data == run.spec.data
    report = page.of_run(run)
    assert "mostly hides colour" in report and ">confounder</text>" in report
    assert run.spec.data not in json.dumps(bundle.of_run(run)) + report
