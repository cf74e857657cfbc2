"""The whole job, on two labelled labs and a new one that is dark and blue. The tests share their trials."""

import io
import json
import shutil
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest
from safetensors.numpy import load

import sda_lab
from sda_lab import LabError
from sda_lab.core.data import sites
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.models import model, stored
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import handing_on, labelling, launch, owners, predicting, reviews, store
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
    assert found["estimate"] is None and "nobody knows how right" in found["verdict"]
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
        assert again["estimate"]["accuracy"] == pytest.approx(share) and again["reviewed"] == 30
        untouched = [one for one in again["predictions"] if one["file"] not in checked]
        assert all(one in found["predictions"] for one in untouched) != retrain
        assert checked.items() <= {one["file"]: one["label"] for one in again["predictions"]}.items()
        assert summarise(store.get(again["id"]))["estimate"] == again["estimate"]


def test_the_stored_and_the_downloaded_model_give_the_runs_answers(world, found, cli, tmp_path):
    assert cli("runs", "model", found["id"], "--output", tmp_path / "model.zip")[0] == 0
    shutil.unpack_archive(tmp_path / "model.zip", tmp_path / "unpacked")
    (weights,) = (tmp_path / "unpacked").rglob("*.safetensors")
    assert not any(name.startswith("site.") for name in load(weights.read_bytes()))
    for given in (found["id"], tmp_path / "model.zip", tmp_path / "unpacked"):
        predicted = sda_lab.predict(given, world[0] / "new")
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
    assert found["estimate"] is None and found["at_least"] is None


def test_a_review_by_command_ends_with_a_bound_that_every_output_agrees_on(world, found, cli, tmp_path):
    truth, table, book = world[1], tmp_path / "answers.csv", tmp_path / "labels.xlsx"
    now = json.loads(cli("review", found["id"], "--target", 0.85, "--json")[1])
    assert now["predictions"] == found["predictions"] and now["to_review"][0] in cli("review", found["id"])[1]
    while not now["finished"]:
        table.write_text("file,label\n" + "".join(f"{file},{truth[file]}\n" for file in now["to_review"]))
        now = json.loads(cli("review", found["id"], "--answers", table, "--output", book, "--json")[1])
    assert accuracy(now, truth) >= now["at_least"] >= 0.85 and now["reviewed"] <= 40 and not now["to_review"]
    assert all(one["interval"][0] <= 20 <= one["interval"][1] for one in now["counts"])
    counts = [*openpyxl.load_workbook(book)["Counts"].values][2:]
    assert counts == [(one["label"], one["count"], *one["interval"]) for one in now["counts"]]
    run = store.get(found["id"])
    for one in (run, store.get(bundle.open_file(json.dumps(bundle.of_run(run)).encode()))):
        assert all(summarise(one)[key] == now[key] for key in ("predictions", "at_least", "counts"))
        assert reviews.verdict(one) == now["verdict"] and now["verdict"] in page.of_run(one)
    for flags, words in [
        (["--target", 95], "from 0.5 to 1"),
        (["--answers", table, "-o", table], "one of the inputs"),
    ]:
        status, _, error = cli("review", found["id"], *flags)
        assert status == 2 and words in error


def test_a_reviewed_site_is_sorted_into_folders_and_joins_the_labelled_images(world, found):
    (folder, truth), run = world, store.get(found["id"])
    odd, untold, *others = truth
    site, answers = sites.get(run.spec.new_site.id), {odd: "../star", untold: "cannot tell"}
    sda_lab.review(found, answers=answers | {file: truth[file] for file in others[:20]})

    def added():
        entry = handing_on.add_to_labelled(run, reviews.of(run), site, quietly)
        dataset = open_dataset(entry.id)
        assert dataset.domain_names == ("lab 0", "lab 1", "new") and len(dataset.test_images("lab 0")) == 60
        return Counter(dataset.imported.files[row].split("/")[1] for row in dataset.test_images("new").rows)

    assert added() == {"labelled by a person": 21}
    now = sda_lab.review(found, target=0.5)
    while not now["finished"]:
        now = sda_lab.review(found, answers={file: truth[file] for file in now["to_review"]})
    assert added() == {
        "labelled by a person": now["reviewed"] - 1,
        "labelled by a model": 60 - now["reviewed"],
    }
    with zipfile.ZipFile(io.BytesIO(handing_on.class_folders(reviews.of(run), site))) as archive:
        folders = {archive.read(name): name.split("/")[0] for name in archive.namelist()}
    labels = {one["file"]: one["label"].removeprefix("../") for one in now["predictions"]} | {
        untold: "cannot tell"
    }
    assert folders == {(folder / "new" / file).read_bytes(): label for file, label in labels.items()}


def test_using_a_model_gives_a_run_that_is_reviewed_and_deleted_like_any_other(world, found):
    source = store.get(found["id"])
    site, trained = sites.get(source.spec.new_site.id), model.load(source.report.new_site.model)
    run = store.get(predicting.as_run(trained, None, site, quietly, adapt=False))
    now = sda_lab.review(run.id)
    assert [one["label"] for one in now["predictions"]] == [one["label"] for one in found["predictions"]]
    assert reviews.of(run).basis()[1].shape == (60, 3) and "sda-lab predict" in page.of_run(run)
    assert sda_lab.review(run.id, answers=world[1])["at_least"] == 1
    owners.delete(run.id)
    assert not stored.path_of(run.id).exists() and site.folder.exists()


def test_a_queued_run_is_cancelled_resumed_and_deleted_with_its_pictures(world, found, monkeypatch, tmp_path):
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)
    write_site(tmp_path / "other", (3, 3, 3), 5)
    dataset = launch.open_dataset(found["spec"]["data"])
    site = labelling.keep_site(tmp_path / "other", dataset, lambda *_: None)
    run_id = launch.submit(make_spec(found["spec"]["data"], new_site=NewSite(id=site.id), **SMALL))
    owners.cancel(run_id)
    shutil.rmtree(tmp_path / "other")
    assert "only 9 pictures" in summarise(launch.resume_here(run_id))["method"]
    assert sda_lab.review(run_id, answers={site.files[0]: "bar"})["reviewed"] == 1
    owners.delete(run_id)
    assert not site.folder.exists() and not [*(world[0] / "home").rglob(f"{run_id}.json")]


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
