import json
import runpy
import shutil
import zipfile
from typing import get_args

import pytest
import torch
from safetensors.torch import save

import sda_lab
from sda_lab import LabError
from sda_lab.core.models.bundle import pack
from sda_lab.core.models.downloaded import open_model
from sda_lab.core.runs import models, store
from sda_lab.core.training import backbones, networks, pretrained
from sda_lab.core.training.backbone import skeleton
from sda_lab.core.training.plan import Plan, Scratch
from tests.labelling.shapes import write_site

# This is all that the first release wrote.
ABOUT = {"version": 1, "classes": ["a", "b"], "channels": 3, "sides": [16, 16, 16], "backbone": None}


def download(path, weights, **about):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model/model.json", json.dumps(ABOUT | about))
        archive.writestr("model/model.safetensors", save(weights))
        archive.writestr("model/predict.py", "raise SystemExit")
    return path


@pytest.mark.parametrize("name", get_args(Scratch))
def test_each_network_is_known_by_its_weights(tmp_path, name):
    plan = Plan(network=name, side=16, hidden=24, epochs=1, batch_size=1, learning_rate=0, validation_share=0)
    network = networks.build(plan, 3, 2).eval()
    torch.nn.init.normal_(network[-1].weight)
    pixels = torch.randint(256, (2, 3, 16, 16), dtype=torch.uint8)
    model = open_model(download(tmp_path / "model.zip", network.state_dict()))
    torch.testing.assert_close(model.logits(pixels.numpy()), network(pixels / 255))


@pytest.mark.parametrize(
    ("about", "words"),
    [
        ({}, "do not fit together"),
        ({"version": 4}, "newer SDA Lab"),
        (
            {
                "backbone": {
                    "library": "timm",
                    "architecture": "resnet18",
                    "arguments": {"checkpoint_path": "x.pt"},
                }
            },
            "not opened",
        ),
        ({"backbone": {"library": "timm", "architecture": "local-dir:x", "arguments": {}}}, "not opened"),
        ({"backbone": {"library": "transformers", "config": {"model_type": "timm_wrapper"}}}, "not opened"),
    ],
)
def test_a_damaged_or_meddling_download_is_refused(tmp_path, about, words):
    with pytest.raises(LabError, match=words):
        open_model(download(tmp_path / "model.zip", {"0.weight": torch.zeros(2, 2)}, **about))


@pytest.mark.steps(20)
def test_a_mixture_of_classifiers_is_stored_downloaded_and_run_by_its_own_script(tmp_path):
    for seed, site in enumerate("ab"):
        truth = write_site(tmp_path / "labs" / site, (8, 8), seed)
    small = {"all_domains": True, "seeds": 1, "size": 16, "rule": "paper"}
    run = sda_lab.compare(tmp_path / "labs", methods="ssn", **small)["id"]
    (archive := tmp_path / "model.zip").write_bytes(pack(models.key_of(store.get(run), None, None)))
    shutil.unpack_archive(archive, tmp_path / "model")
    script, picture = runpy.run_path(tmp_path / "model/predict.py"), tmp_path / "labs/b" / next(iter(truth))
    for model in (run, archive):
        (found,) = sda_lab.predict(model, picture)["predictions"]
        assert script["predict"](picture)[found["label"]] == pytest.approx(found["confidence"], abs=1e-3)


def test_an_earlier_download_adds_its_partners_logits(tmp_path, folders):
    torch.manual_seed(0)
    network = networks.build(Plan(network="cnn", side=16), 3, 2).eval()
    blueprint = backbones.load(pretrained.find(str(folders / "test_resnet")).but(stages=2), 32).blueprint
    blueprint["arguments"]["out_indices"] = [2]
    half = skeleton(blueprint, 32)
    partner = torch.nn.Sequential(half, torch.nn.Linear(half.width, 2)).eval()
    path = download(
        tmp_path / "model.zip", network.state_dict(), version=2, partner={"side": 32, "backbone": blueprint}
    )
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("model/partner.safetensors", save(partner.state_dict()))
    pixels = torch.randint(256, (2, 3, 16, 16), dtype=torch.uint8)
    torch.testing.assert_close(
        open_model(path).logits(pixels.numpy()), network(pixels / 255) + partner(pixels / 255)
    )


def test_a_download_cannot_name_a_model_to_fetch(tmp_path):
    member = {"network": "frozen", "side": 16, "fed_side": 16, "pretrained": {"source": "some/model"}}
    card = {"version": 3, "classes": ["a", "b"], "channels": 3, "stored_side": 16, "members": [member]}
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("model.json", json.dumps(card))
        archive.writestr("model.safetensors", save({}))
    with pytest.raises(LabError, match="not opened"):
        open_model(tmp_path / "model.zip")
