"""ONNX files, run by onnxruntime, against the app's own predictions."""

import io
import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from torch import nn

import sda_lab
from sda_lab import LabError
from sda_lab.core.data.decode import decode
from sda_lab.core.models import onnx_file
from sda_lab.core.models.card import Card, MemberCard
from sda_lab.core.models.ensemble import without_head
from sda_lab.core.models.model import Model, load
from sda_lab.core.models.whole import Whole
from sda_lab.core.runs import models, store
from sda_lab.core.training import backbones, pretrained, scratch
from sda_lab.core.training.backbone import head
from sda_lab.core.training.discriminant import linear_layer
from tests.formats.stored import install
from tests.labelling.shapes import write_site

SIZES = [(1, 1), (9, 30), (40, 40), (333, 61), (530, 771)]


def picture(height, width):
    """Coloured patches under noise, so that resizing in another way would show."""
    rng = np.random.default_rng(height)
    patches = Image.fromarray(rng.integers(0, 200, (5, 5, 3), np.uint8)).resize((width, height), 0)
    return np.asarray(patches) + rng.integers(0, 56, (height, width, 3), np.uint8)


def stored_pixels(pixels, side):
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=0)
    return decode(file.getvalue(), side)[None]


def model_of(classes, channels, side, *members):
    """Each member is a network, the side that it is fed, and more of its card."""
    cards = [MemberCard(network="cnn", side=fed, fed_side=fed, **more) for _, fed, more in members]
    card = Card(classes=classes, channels=channels, stored_side=side, members=cards)
    encoders, lasts = zip(*(without_head(network) for network, *_ in members), strict=True)
    slopes = torch.cat([last.weight if last else torch.eye(len(classes)) for last in lasts], dim=1)
    return Model(card, encoders, linear_layer(slopes.detach(), torch.zeros(len(classes))), None)


def check(content, model):
    session = onnxruntime.InferenceSession(content)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == [*model.card.classes]
    assert session.get_inputs()[0].shape == ["count", "height", "width", 3]
    answers = []
    for count, size in zip([1, 3, 1, 2, 1], SIZES, strict=True):
        batch = np.stack([np.roll(picture(*size), shift, axis=2) for shift in range(count)])
        pixels = np.concatenate([stored_pixels(one, model.card.stored_side) for one in batch])
        answers += [*(expected := model.logits(pixels).softmax(dim=1).numpy())]
        assert session.run(["probabilities"], {"pictures": batch})[0] == pytest.approx(expected, abs=0.01)
    assert np.ptp(answers, axis=0).max() > 0.1


@pytest.mark.parametrize("size", [*SIZES, (1500, 250)])
def test_the_graph_resizes_as_pillow_does_to_within_one_level(size):
    seen, spy = [], nn.Flatten()
    spy.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0] * 255))
    Whole(model_of(("a", "b"), 3, 40, (nn.Sequential(spy, nn.Linear(4800, 2)), 40, {})))(
        torch.tensor(picture(*size))[None]
    )
    gaps = (seen[0].round() - torch.tensor(stored_pixels(picture(*size), 40))).abs()
    assert gaps.max() <= 1 and gaps.mean() < 0.3


def test_a_grey_ensemble_that_standardises_and_takes_several_views(folders):
    torch.manual_seed(0)
    network = scratch.pooled_cnn(1, 3, 16)
    half = backbones.load(pretrained.find(str(folders / "test_resnet")).but(stages=2), 48)
    partner = nn.Sequential(half, nn.Linear(half.width, 3))
    nn.init.normal_(network[-1].weight, std=30)
    members = [(network, 24, {"views": 4, "in_use": ["standardise"]}), (partner, 40, {})]
    model = model_of(('o"ne', "Zwölf", "三"), 1, 40, *members)
    content = onnx_file.of_model(model)
    check(content, model)
    assert b"site-packages" not in content and b"whole.py" not in content


def test_a_frozen_transformer_under_a_mixture_of_classifiers(folders):
    torch.manual_seed(0)
    backbone = backbones.shared(pretrained.find(str(folders / "dinov2")), 56, torch.device("cpu"))
    mixture = head(backbone.width, 2, experts=3)
    nn.init.normal_(mixture[1].classifiers.weight)
    model = model_of(("a", "b"), 3, 40, (nn.Sequential(backbone, mixture), 40, {}))
    check(onnx_file.of_model(model), model)


@pytest.mark.steps(20)
def test_the_adapted_model_of_a_label_run_gives_that_runs_labels(folders, tmp_path, cli):
    write_site(tmp_path / "labs" / "a", (12, 12), 0)
    write_site(tmp_path / "new", (25, 25), 1)
    settings = {"model": folders / "test_resnet", "tuning": "fine-tuned", "size": 24, "rule": "paper"}
    run = sda_lab.label(tmp_path / "labs", tmp_path / "new", seeds=1, **settings)
    file = tmp_path / "model.bin"
    status, _, errors = cli("runs", "model", run["id"], "--format", "onnx", "--output", file)
    assert (status, errors) == (0, "")
    session = onnxruntime.InferenceSession(file)
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    for one in run["predictions"]:
        pixels = np.asarray(Image.open(tmp_path / "new" / one["file"]).convert("RGB"))
        chances = session.run(None, {"pictures": pixels[None]})[0][0]
        assert chances[classes.index(one["label"])] == pytest.approx(one["confidence"], abs=0.01)


def test_a_model_of_the_first_release(cli, home, tmp_path, monkeypatch):
    install(home)
    run = store.newest_first()[0].id
    assert cli("runs", "model", run, "--output", tmp_path / "model.onnx")[0] == 0
    check((tmp_path / "model.onnx").read_bytes(), load(models.key_of(store.get(run), None, None)))

    assert "Only `sda-lab runs model`" in cli("runs", "table", run, "--format", "onnx")[2]
    assert "zip or onnx" in cli("runs", "model", run, "--format", "csv")[2]
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    status, _, errors = cli("runs", "model", run, "--format", "onnx", "--output", tmp_path / "other.onnx")
    assert status == 2 and "pip install onnx onnxscript" in errors and not (tmp_path / "other.onnx").exists()


def test_a_network_that_cannot_be_exported_is_refused():
    class Choosy(nn.Flatten):
        def forward(self, images):
            return super().forward(images if images.mean() > 0.5 else 1 - images)

    with pytest.raises(LabError, match=r"cannot be written as ONNX: .*Download it as a zip"):
        onnx_file.of_model(model_of(("a", "b"), 3, 8, (nn.Sequential(Choosy(), nn.Linear(192, 2)), 8, {})))


def test_the_command_line_loads_no_onnx_until_it_is_asked():
    code = (
        "import sys, sda_lab.core.cli.runs; sys.exit(bool({'onnx', 'onnxscript', 'torch'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
