import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import sda_lab
from sda_lab.core.data import sites
from sda_lab.core.data.imports.library import Entry
from sda_lab.core.models.bundle import pack
from sda_lab.core.models.downloaded import open_model
from sda_lab.core.models.model import load, predict
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import launch, owners, queue, reviews, store
from sda_lab.core.runs.summary import summarise
from sda_lab.core.training import devices
from tests.files import tinted_files
from tests.formats import stored
from tests.formats.test_version_1 import holds

STORED = Path(__file__).with_name("version-2")


def test_a_shared_queue_keeps_its_order_and_its_owners(home):
    stored.install_runs(home, STORED)
    found = [(store.get(one).spec.seed, owners.of(one)) for one in queue.waiting()]
    assert found == [(0, {"ann", "cy"}), (2, {"bob"}), (1, {"ann"})]


def test_an_upload_keeps_its_owner():
    assert Entry.from_json((STORED / "entry.json").read_bytes()).owner == "cy"


def test_an_interrupted_run_is_resumed_to_the_result_that_it_would_have_had(home):
    shutil.copytree(stored.STORED / "home/datasets", home / "datasets")
    shutil.copytree(STORED / "interrupted/models", home / "models")
    stored.install_runs(home, STORED / "interrupted")

    (run,) = store.newest_first()
    assert run.status == "interrupted"
    resumed = launch.resume_here(run.id)
    undisturbed = json.loads((STORED / "bundle.json").read_text(encoding="utf-8"))
    # It is worded afresh, so only the figures and the choices are the same.
    (selection,) = undisturbed["selections"]
    for part in (selection, *selection["candidates"]):
        part.pop("verdict" if part is selection else "reason", None)
    assert holds(summarise(resumed)["selections"], [selection])
    accuracies = [one["accuracy"] for one in summarise(resumed)["results"]]
    assert accuracies[:2] == pytest.approx([one["accuracy"] for one in undisturbed["results"][:2]], abs=0.1)
    for training in resumed.report.folds[0].trainings:
        name, content = [*tinted_files(20, 16).items()][-1]
        assert predict(training.model, content)[1][name.split("/")[1]] > 0.5


def test_a_bundle_of_the_guarded_rule_opens_whole():
    content = (STORED / "bundle.json").read_bytes()
    run, old = store.get(bundle.open_file(content)), json.loads(content)
    assert holds(summarise(run), {key: old[key] for key in ("spec", "results", "selections", "verdict")})
    assert "The guarded rule selected" in page.of_run(run)


def test_a_labelled_site_opens_with_its_pictures_and_its_checks(home):
    shutil.copytree(STORED / "new-site/home", home)
    stored.install_runs(home, STORED / "new-site")
    (run,), (site,) = store.newest_first(), sites.every()
    assert site.pixels.shape == (4, 3, 32, 32)
    labels = {one["file"]: one["label"] for one in summarise(run)["predictions"]}
    assert labels == {"000.png": "bar", "001.png": "bar", "002.png": "bar", "003.png": "corner"}
    assert reviews.of(run).answers.labels() == {"000.png": "bar", "001.png": "bar"}
    assert "002.png" in page.of_run(run)
    assert sorted(sda_lab.review(run.id)["to_review"]) == ["002.png", "003.png"]
    assert sda_lab.review(run.id, answers={"002.png": "corner", "003.png": "bar"})["at_least"] == 1


@pytest.fixture
def paired(home):
    """A labelling by a network and half of a ResNet, which was tried on left-out sites first.

    To keep the file small, the release was given timm's tiny test ResNet under the name of ResNet-18.
    """
    shutil.copytree(STORED / "paired/home", home)
    stored.install_runs(home, STORED / "paired")
    return store.newest_first()[0]


def test_a_labelling_that_was_tried_on_left_out_sites_opens_whole(paired):
    old, new = json.loads((STORED / "paired/summary.json").read_bytes()), summarise(paired)
    for key in ("id", "title", "status", "differences", "estimate", "recipe", "adaptation", "method"):
        assert new[key] == old[key]
    assert holds(new["predictions"], old["predictions"]) and set(new["to_check"]) == set(old["to_check"])
    (was,), (now,) = old["selections"], new["selections"]
    # These two keys are no longer part of the tested rule's JSON, as CHANGELOG.md says.
    assert was.pop("outcome") and all(one.pop("finalist") for one in was["shortlist"])
    assert holds(now, was)
    *notes, tried = new["notes"]
    assert notes == old["notes"] and tried.count("50.0% ± 0.0% with hue on the small network paired") == 4
    assert "(adaptation: none, used)" in tried and "(adaptation: self-training)" in tried
    assert all(words in page.of_run(paired) for words in (tried, old["method"], "003.png"))
    assert sda_lab.review(paired.id, answers={"000.png": "bar"})["reviewed"] == 1


def test_a_paired_model_predicts_as_it_did_however_it_is_opened(paired, tmp_path, monkeypatch):
    # The release gave these logits for the site's pictures, in float32.
    logits = [[1.403536, 1.706389], [1.376546, 1.590846], [1.283474, 1.521878], [1.386100, 1.700026]]
    monkeypatch.setattr(devices, "has_fast_bfloat16", lambda _: False)
    key, pixels = paired.report.new_site.model, np.array(sites.get(paired.spec.new_site.id).pixels)
    assert [member.is_frozen for member in load(key).card.members] == [False, True]
    (tmp_path / "model.zip").write_bytes(pack(key))
    shutil.unpack_archive(tmp_path / "model.zip", tmp_path / "model")
    script = runpy.run_path(tmp_path / "model/predict.py")["model"]
    for logits_of in (load(key).logits, open_model(tmp_path / "model.zip").logits, script):
        torch.testing.assert_close(logits_of(pixels), torch.tensor(logits), rtol=0, atol=1e-4)
