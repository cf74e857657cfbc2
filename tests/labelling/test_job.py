"""The whole job, on two labelled labs and a new one that is dark and blue. The tests share their trials."""

import json
import shutil
import zipfile

import numpy as np
import pytest

import sda_lab
from sda_lab import LabError
from sda_lab.core.data import sites
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import checks, labelling, launch, owners, store
from sda_lab.core.runs.summary import summarise
from tests.labelling.shapes import CLASSES, scaled, write_site

SMALL = {"rule": "paper", "candidates": "hflip", "seeds": 1, "size": 16}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    for number, look in enumerate((scaled(1, 1, 1), scaled(1.05, 1, 0.95))):
        write_site(folder / "labs" / f"lab {number}", (20, 20, 20), number, look)
    truth = write_site(folder / "new", (20, 20, 20), 9, scaled(0.25, 0.3, 0.5))
    (folder / "new" / "broken.png").write_bytes(b"no picture")
    return folder, truth


@pytest.fixture
def home(world, monkeypatch):
    monkeypatch.setenv("SDA_LAB_HOME", str(world[0] / "home"))


@pytest.fixture
def found(world):
    return sda_lab.label(world[0] / "labs", world[0] / "new", **SMALL)


def accuracy(found, truth):
    return np.mean([one["label"] == truth[one["file"]] for one in found["predictions"]])


def test_adapting_rescues_a_dark_site_and_says_so(world, found, cli):
    folder, truth = world
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    status, output, _ = cli("label", folder / "labs", "--new", folder / "new", "--no-adapt", "--json", *flags)
    plain = json.loads(output)
    assert status == 0 and plain["adaptation"] == "none"
    assert accuracy(found, truth) >= 0.9 > 0.75 > accuracy(plain, truth)
    assert found["outside"] and {"darker", "bluer"} <= {
        one.split()[4].strip(",.") for one in found["differences"]
    }
    assert found["estimate"] is None and "Sites differ too much" in found["verdict"]
    assert [one["file"] for one in found["skipped"]] == ["broken.png"]


def test_the_names_of_the_new_sites_folders_are_never_read(world, found, tmp_path):
    folder, truth = world
    wrong = {name: f"{CLASSES[number % 3]}/{99 - number}.png" for number, name in enumerate(truth)}
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        for name, other in wrong.items():
            archive.write(folder / "new" / name, other)
        archive.writestr("labels.csv", "file,label\n" + "".join(f"{one},ring\n" for one in wrong.values()))
    again = sda_lab.label(folder / "labs", tmp_path / "new.zip", **SMALL)
    assert sorted((wrong[one["file"]], one["label"], one["confidence"]) for one in found["predictions"]) == [
        (one["file"], one["label"], one["confidence"]) for one in again["predictions"]
    ]
    # The two are stored alike, so the trials that they shared could have seen no name.
    first, second = (sites.get(one["spec"]["new_site"]["id"]) for one in (found, again))
    assert np.array_equal(first.pixels, second.pixels)


def test_checks_give_the_estimate_correct_the_table_and_can_be_learnt(world, found, tmp_path):
    folder, truth = world
    checked = {name: truth[name] for name in found["to_check"]}
    # A person who disagrees with three pictures lowers the estimate, also after retraining on them.
    for name in [*checked][:3]:
        checked[name] = CLASSES[CLASSES.index(checked[name]) - 1]
    (table := tmp_path / "checks.csv").write_text(
        "file,label\n" + "".join(f"{a},{b.upper()}\n" for a, b in checked.items())
    )
    said = {one["file"]: one["label"] for one in found["predictions"]}
    share = np.mean([said[name] == label for name, label in checked.items()])
    for retrain in (False, True):
        again = sda_lab.label(folder / "labs", folder / "new", checked=table, retrain=retrain, **SMALL)
        assert again["estimate"]["source"] == "checked pictures"
        assert (
            again["estimate"]["accuracy"] == pytest.approx(share, abs=0.07 if retrain else 0)
            and again["estimate"]["accuracy"] <= 0.9
        )
        assert checked.items() <= {one["file"]: one["label"] for one in again["predictions"]}.items()
        assert summarise(store.get(again["id"]))["estimate"] == again["estimate"]


def test_the_stored_and_the_downloaded_model_give_the_runs_answers(world, found, cli, tmp_path):
    assert cli("runs", "model", found["id"], "--output", tmp_path / "model.zip")[0] == 0
    shutil.unpack_archive(tmp_path / "model.zip", tmp_path / "unpacked")
    for model in (found["id"], tmp_path / "model.zip", tmp_path / "unpacked"):
        predicted = sda_lab.predict(model, world[0] / "new")
        assert [one["file"] for one in predicted["skipped"]] == ["broken.png"]
        for ours, theirs in zip(found["predictions"], predicted["predictions"], strict=True):
            assert (ours["file"], ours["label"]) == (theirs["file"], theirs["label"])
            assert ours["confidence"] == pytest.approx(theirs["confidence"], abs=0.001)


def test_a_table_of_new_pictures_is_read_in_the_encoding_that_is_named(world, found, cli, tmp_path):
    folder, truth = world
    shutil.copy(folder / "new" / next(iter(truth)), tmp_path / "、東京.png")
    (table := tmp_path / "new.csv").write_bytes("file\n、東京.png\n".encode("cp932"))
    assert "--encoding" in cli("predict", found["id"], table)[2]
    predicted = json.loads(cli("predict", found["id"], table, "--encoding", "shift-jis", "--json")[1])
    labelled = sda_lab.label(folder / "labs", table, encoding="shift-jis", **SMALL)
    for result in (predicted, labelled):
        assert [one["file"] for one in result["predictions"]] == ["、東京.png"]


def test_predict_adapts_a_plain_model_and_reads_a_table(world, cli, tmp_path):
    folder, truth = world
    run = sda_lab.label(folder / "labs", folder / "new", adapt=False, **SMALL)
    (table := tmp_path / "list.csv").write_text(
        "path\n" + "".join(f"{folder / 'new' / name}\n" for name in truth)
    )
    status, output, _ = cli(
        "predict", run["id"], table, "--adapt", "--json", "--output", tmp_path / "labels.csv"
    )
    adapted = json.loads(output)
    assert (
        status == 0
        and accuracy(adapted, {str(folder / "new" / name): label for name, label in truth.items()}) >= 0.9
    )
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 61


def test_one_labelled_site_is_enough_and_gives_no_estimate(world):
    folder, truth = world
    found = sda_lab.label(folder / "labs" / "lab 0", folder / "new", **SMALL)
    assert accuracy(found, truth) >= 0.85
    assert found["estimate"] is None and "no estimate" in found["verdict"]


def test_the_report_and_the_bundle_carry_the_checks(found):
    for name in found["to_check"][:12]:
        labelling.record(found["id"], name, "bar", is_drawn=True)
    run = store.get(found["id"])
    opened = store.get(bundle.open_file(json.dumps(bundle.of_run(run)).encode()))
    assert {key: summarise(opened)[key] for key in ("predictions", "estimate")} == {
        key: summarise(run)[key] for key in ("predictions", "estimate")
    }
    for one in (run, opened):
        assert "of 12 checked pictures" in page.of_run(one) and "darker" in page.of_run(one)


def test_a_late_key_leaves_an_answer_that_can_still_be_put_right_or_taken_back(found):
    def after(label, is_drawn):
        labelling.record(found["id"], found["to_check"][-1], label, is_drawn=is_drawn)
        return checks.of(found["id"]).drawn.get(found["to_check"][-1])

    assert after("bar", is_drawn=True) == "bar"
    assert after("corner", is_drawn=True) == "bar"
    assert after("ring", is_drawn=False) == "ring"
    assert after(None, is_drawn=True) is None


def test_a_queued_run_is_cancelled_resumed_and_deleted_with_its_pictures(world, found, monkeypatch, tmp_path):
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)
    write_site(tmp_path / "other", (3, 3, 3), 5)
    dataset = launch.open_dataset(found["spec"]["data"])
    site = labelling.keep_site(tmp_path / "other", dataset, lambda *_: None)
    run_id = launch.submit(make_spec(found["spec"]["data"], new_site=NewSite(id=site.id), **SMALL))
    owners.cancel(run_id)
    shutil.rmtree(tmp_path / "other")
    assert "only 9 pictures" in summarise(launch.resume_here(run_id))["method"]
    labelling.record(run_id, site.files[0], "bar", is_drawn=False)
    owners.delete(run_id)
    assert not site.folder.exists() and not checks.of(run_id).picked


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        ("nowhere", {}, "no file or folder"),
        ("new/broken.png", {}, "None of the pictures can be read"),
        ("new", {"retrain": True}, "needs checked pictures"),
        ("new", {"output": "labels.pdf"}, "ends in .csv or .xlsx"),
    ],
)
def test_bad_input_is_refused_with_its_cause(world, new, options, words):
    with pytest.raises(LabError, match=words):
        sda_lab.label(world[0] / "labs", world[0] / new, **options)
