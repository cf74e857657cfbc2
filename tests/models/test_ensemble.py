"""The default model from end to end, on planted sites."""

import json
import runpy
import shutil
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from PIL import Image

import sda_lab
from sda_lab.core.api import jobs
from sda_lab.core.experiments import ensembles
from sda_lab.core.training.features import Extractor
from sda_lab.core.training.plan import Plan
from tests.labelling.shapes import scaled, write_site
from tests.runs.cluster import Dask

pytestmark = [pytest.mark.usefixtures("tiny_ensemble"), pytest.mark.steps(100)]
SIDE = 40


def test_the_default_label_is_accurate_and_every_copy_of_its_model_agrees(tmp_path, cli):
    for number, look in enumerate((scaled(1, 1, 1), scaled(1.1, 1, 0.9))):
        write_site(tmp_path / "labs" / f"lab {number}", (20, 20, 20), number, look, side=SIDE)
    truth = write_site(tmp_path / "new", (20, 20, 20), 9, scaled(0.6, 0.7, 0.9), side=SIDE)
    options, reports = (
        {"new": tmp_path / "new", "checked": None, "adapt": True, "retrain": False, "seeds": 1},
        [],
    )
    run = jobs.run_labelling(tmp_path / "labs", options, on_report=lambda one: reports.append(one.new_site))
    assert any(len(site.draft) == 60 and not site.predictions for site in reports)
    predictions = run.report.new_site.predictions
    accuracy = np.mean([one.label == truth[one.file] for one in predictions])
    assert accuracy >= 0.95 and np.mean([one.confidence for one in predictions]) > 0.8

    assert cli("runs", "model", run.id, "--output", tmp_path / "model.zip")[0] == 0
    shutil.unpack_archive(tmp_path / "model.zip", tmp_path / "model")
    assert len(json.loads((tmp_path / "model/model.json").read_text())["members"]) > 1
    confidences = pytest.approx([one.confidence for one in sorted(predictions)], abs=0.01)
    script = runpy.run_path(tmp_path / "model/predict.py")["predict"]
    assert [script(tmp_path / "new" / one.file)[one.label] for one in sorted(predictions)] == confidences
    for model in (run.id, tmp_path / "model.zip"):
        assert [
            one["confidence"] for one in sda_lab.predict(model, tmp_path / "new")["predictions"]
        ] == confidences

    write_site(tmp_path / "grey", (4, 4, 4), 5, lambda image: image.convert("L"), side=SIDE)
    assert "than nearly all" in " ".join(sda_lab.predict(run.id, tmp_path / "grey")["notes"])
    write_site(tmp_path / "mixed", (6, 6, 6), 6, side=SIDE)
    Image.effect_noise((SIDE, SIDE), 80).save(tmp_path / "mixed" / "stranger.png")
    found = sda_lab.predict(run.id, tmp_path / "mixed")["predictions"]
    assert [one["file"] for one in found if one["remark"] == "unlike anything seen"] == ["stranger.png"]


def test_two_sites_are_compared_and_no_feature_is_computed_twice(tmp_path, monkeypatch):
    for number, look in enumerate((scaled(1, 1, 1), scaled(0.8, 1, 1.2))):
        write_site(tmp_path / "labs" / f"lab {number}", (20, 20, 20), number, look, side=SIDE)
    computed, compute = [], Extractor._compute

    def counted(extractor, block, share):
        if extractor.folder.name == "features":
            computed.extend((extractor.plan.backbone, row) for row in block.images.rows)
        return compute(extractor, block, share)

    monkeypatch.setattr(Extractor, "_compute", counted)
    found = sda_lab.compare(tmp_path / "labs", hold_out="lab 1", seeds=1, candidates="wobble")
    assert len(computed) == len(set(computed)) == 2 * 120
    assert "set aside" in found["selections"][0]["verdict"]
    for one in found["results"]:
        assert all(0 < member["balanced_accuracy"] <= 1 for member in one["members"])
        assert one["balanced_accuracy"] > 0.8 and sum(
            member["weight"] for member in one["members"]
        ) == pytest.approx(1, abs=0.02)
    with pytest.raises(sda_lab.LabError, match="The paper’s rule needs at least two sites"):
        sda_lab.compare(tmp_path / "labs", rule="paper")


def test_a_recipe_takes_a_shortcut_out_of_the_frozen_members_too(tmp_path):
    """The colour gives the class away at both training sites, and is the other way round at the third."""
    tints = [scaled(1.3, 0.8, 0.8), scaled(0.8, 0.8, 1.3)]
    for site in range(3):
        for label, counts in enumerate([(40, 0), (0, 40)]):
            write_site(
                tmp_path / f"labs/{site}", counts, 2 * site + label, tints[label ^ (site == 2)], side=SIDE
            )
    found = sda_lab.compare(tmp_path / "labs", hold_out="2", methods="erm", recipe="hue", seeds=1)
    plain, cured = ([one["balanced_accuracy"] for one in result["members"]] for result in found["results"])
    assert max(plain) < 0.45 < min(cured) and found["results"][1]["balanced_accuracy"] > 0.85


@pytest.mark.steps(2)
def test_a_cluster_is_sent_every_backbone_and_gives_the_local_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(
        ensembles, "_small", lambda *_: Plan(network="pooled-cnn", side=16, hidden=8, validation_share=0.1)
    )
    write_site(tmp_path / "lab", (15, 15), 0, side=SIDE)
    write_site(tmp_path / "new", (5, 5), 1, side=SIDE)
    label = partial(sda_lab.label, tmp_path / "lab", tmp_path / "new", seeds=1, candidates="hue")
    with closing(Dask(tmp_path)) as dask:
        dask.add_worker()
        dask.client.wait_for_workers(1, timeout=120)
        on_dask = label(scheduler=dask.address)
    monkeypatch.setenv("SDA_LAB_HOME", str(tmp_path / "other home"))
    assert "vote of" in on_dask["method"] and on_dask["predictions"] == label()["predictions"]
