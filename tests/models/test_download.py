import runpy
import shutil
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from sda_lab import compare, predict
from sda_lab.core.models import stored
from sda_lab.core.models.model import predict as chances_by
from sda_lab.core.results import tallies
from sda_lab.core.runs import finished_trials, owners, store
from tests.files import dicom, tiff, write_folder

pytestmark = pytest.mark.steps(50)
ODD_NAME = "o'ne\" $x {y}"


@pytest.mark.parametrize(
    ("model", "tuning"),
    [
        ("scratch", None),
        pytest.param("dinov2", "frozen", marks=pytest.mark.steps(160)),
        ("test_resnet", "fine-tuned"),
        ("resnet", "fine-tuned"),
    ],
)
def test_the_download_predicts_as_the_app_does(
    model, tuning, folders, images, tmp_path, cli, home, monkeypatch
):
    for folder in images.glob("*/one"):
        folder.rename(folder.with_name(ODD_NAME))
    own_copy = model if tuning is None else shutil.copytree(folders / model, tmp_path / "weights")
    recipe = {"scratch": "any-angle+hue+standardise", "dinov2": "standardise"}.get(model, "hue")
    size = 56 if tuning == "frozen" else 32
    run = compare(
        images,
        hold_out="red",
        methods="",
        recipe=recipe,
        model=own_copy,
        tuning=tuning,
        rule="tested" if model == "scratch" else "paper",
        size=size,
        seeds=1,
    )
    (training,) = store.get(run["id"]).report.folds[0].trainings
    if tuning == "fine-tuned":
        shutil.rmtree(own_copy)
    assert cli("runs", "model", run["id"], "--output", tmp_path / "model.zip")[0] == 0
    zipfile.ZipFile(tmp_path / "model.zip").extractall(tmp_path / "model")
    assert "sda_lab" not in (tmp_path / "model" / "predict.py").read_text()
    downloaded = runpy.run_path(tmp_path / "model" / "predict.py")["predict"]

    Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 50).convert("CMYK").save(tmp_path / "new.jpg")
    Image.fromarray(np.arange(0, 60000, 100, np.uint16).reshape(20, 30)).save(tmp_path / "deep.png")
    ramp = np.arange(600, dtype=np.uint16).reshape(20, 30) * 6
    channels = tiff(np.stack([ramp, 4000 - ramp]) * 16, imagej=True, metadata={"axes": "CYX"})
    write_folder(tmp_path, {"new.tif": channels, "new.dcm": dicom(ramp, "MONOCHROME1")})
    unseen = sorted(images.glob("red/*/*.png"))
    for path in [*unseen[::8], *tmp_path.glob("new.*"), tmp_path / "deep.png"]:
        assert downloaded(path) == pytest.approx(chances_by(training.model, path.read_bytes())[1], abs=1e-4)
    with monkeypatch.context() as patched, pytest.raises(ValueError, match="pip install pydicom"):
        patched.setitem(sys.modules, "pydicom", None)
        downloaded(tmp_path / "new.dcm")
    hits = [downloaded(path)[path.parent.name] > 0.5 for path in unseen]
    assert np.mean(hits) == pytest.approx(run["results"][0]["accuracy"], abs=0.05)
    assert np.mean(hits) > 0.85

    owners.delete(run["id"])
    assert not list((home / "models").iterdir())


def test_a_mislabelled_image_is_the_worst_mistake(images):
    wrong = next(images.glob("red/zero/*.png"))
    wrong.rename(images / "red" / "one" / "wrong.png")
    run = compare(images, hold_out="red", methods="", recipe="hue", seeds=1, rule="paper")
    report = store.get(run["id"]).report
    (training,) = report.folds[0].trainings
    ones, zeros = (len(list(images.glob(f"red/{name}/*"))) for name in ("one", "zero"))

    assert stored.read(training.model).card.mistakes[0].file == "red/one/wrong.png"
    matrix = tallies.confusion(finished_trials.tallies(training.trials), 2, report.domain_names.index("red"))
    assert matrix.tolist() == [[ones - 1, 1], [0, zeros]]
    assert run["results"][0]["by_class"]["red"] == {"one": (ones - 1) / ones, "zero": 1}


def test_two_domains_give_a_model_and_no_claim_about_a_third(images):
    shutil.rmtree(images / "blue")
    run = compare(images, all_domains=True, candidates="hue", seeds=1, rule="paper")
    assert [one["held_out"] for one in run["results"]] == [None, None]
    assert "says nothing about a new one" in run["verdict"]


def test_new_pictures_are_read_on_the_scale_and_slice_of_the_training_images(tmp_path, cli):
    rng = np.random.default_rng(0)

    def stack(level):
        return tiff(
            np.uint16([np.zeros((16, 16)), rng.normal(level, 30, (16, 16))]), photometric="minisblack"
        )

    levels = {"dim": 800, "bright": 3200}
    files = {
        f"{site}/{name}/{n}.tif": stack(levels[name]) for site in "ab" for name in levels for n in range(12)
    }
    options = {"methods": "erm", "model": "scratch", "seeds": 1, "rule": "paper", "slice": "max"}
    run = compare(write_folder(tmp_path / "cells", files), hold_out="b", **options)
    assert cli("runs", "model", run["id"], "--output", tmp_path / "model.zip")[0] == 0
    # By themselves, these would pass for bright pictures of 10 bits.
    new = write_folder(tmp_path / "new", {f"{n}.tif": stack(800) for n in range(3)})
    for model in (run["id"], tmp_path / "model.zip"):
        found = predict(model, new)
        assert {one["label"] for one in found["predictions"]} == {"dim"}
        assert "training pictures’ scale, from 0 to 4,095" in str(found)
    zipfile.ZipFile(tmp_path / "model.zip").extractall(tmp_path / "model")
    script = runpy.run_path(tmp_path / "model" / "predict.py")
    assert float(script["read"](new / "0.tif").mean()) == pytest.approx(255 * 800 / 4095, abs=2)
