import json
import runpy
import shutil
import zipfile

import pytest
import torch
from safetensors.torch import save

import sda_lab
from sda_lab import LabError
from sda_lab.core.models.bundle import pack
from sda_lab.core.models.downloaded import open_model
from sda_lab.core.runs import models, store
from sda_lab.core.training import networks
from sda_lab.core.training.plan import Plan
from tests.labelling.shapes import write_site

# This is all that the first release wrote.
ABOUT = {"version": 1, "classes": ["a", "b"], "channels": 3, "sides": [16, 16, 16], "backbone": None}


def download(path, weights, **about):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model/model.json", json.dumps(ABOUT | about))
        archive.writestr("model/model.safetensors", save(weights))
        archive.writestr("model/predict.py", "raise SystemExit")
    return path


@pytest.mark.parametrize("name", networks.FROM_SCRATCH)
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
