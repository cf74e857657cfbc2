import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sda_lab
from sda_lab.core.data import sites
from sda_lab.core.data.imports.library import Entry
from sda_lab.core.models.model import predict
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import launch, owners, queue, reviews, store
from sda_lab.core.runs.summary import summarise
from tests.files import tinted_files
from tests.formats import stored
from tests.formats.test_version_1 import holds

STORED = Path(__file__).with_name("version-2")


def test_a_shared_queue_keeps_its_order_and_its_owners(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript((STORED / "runs.sql").read_text(encoding="utf-8"))
    found = [(store.get(one).spec.seed, owners.of(one)) for one in queue.waiting()]
    assert found == [(0, {"ann", "cy"}), (2, {"bob"}), (1, {"ann"})]


def test_an_upload_keeps_its_owner():
    assert Entry.from_json((STORED / "entry.json").read_bytes()).owner == "cy"


def test_an_interrupted_run_is_resumed_to_the_result_that_it_would_have_had(home):
    shutil.copytree(stored.STORED / "home/datasets", home / "datasets")
    shutil.copytree(STORED / "interrupted/models", home / "models")
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript((STORED / "interrupted/runs.sql").read_text(encoding="utf-8"))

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
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript((STORED / "new-site/runs.sql").read_text(encoding="utf-8"))
    (run,), (site,) = store.newest_first(), sites.every()
    assert site.pixels.shape == (4, 3, 32, 32)
    labels = {one["file"]: one["label"] for one in summarise(run)["predictions"]}
    assert labels == {"000.png": "bar", "001.png": "bar", "002.png": "bar", "003.png": "corner"}
    assert reviews.of(run).answers.labels() == {"000.png": "bar", "001.png": "bar"}
    assert "002.png" in page.of_run(run)
    assert sorted(sda_lab.review(run.id)["to_review"]) == ["002.png", "003.png"]
    assert sda_lab.review(run.id, answers={"002.png": "corner", "003.png": "bar"})["at_least"] == 1
