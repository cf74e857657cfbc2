"""Models outlive the version of transformers that they were written with.

`earlier/` holds two tiny models that were stored with cards of version 2, under transformers 5.15 and 5.20.
Its `names.json` lists each renamed family's layers inside 5.20, and as `save_pretrained` wrote them.
"""

import io
import json
import runpy
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load, load_file

from sda_lab import LabError
from sda_lab.core.models import model, stored
from sda_lab.core.models.bundle import pack
from sda_lab.core.models.downloaded import open_model
from sda_lab.core.models.earlier_weights import RENAMINGS, with_lasting_names
from sda_lab.core.training.backbone import BODY
from tests.models.test_downloaded import download

EARLIER = Path(__file__).with_name("earlier")
NAMES = json.loads((EARLIER / "names.json").read_text())
PIXELS = np.random.default_rng(0).integers(256, size=(2, 3, 64, 64), dtype=np.uint8)
# The models gave these when they were stored. Their side of 70 pixels is no whole number of patches.
LOGITS = {
    "dinov2-5.15": [[-1.220914, -0.043518, 0.218196], [-0.845910, -0.346405, -0.118310]],
    "dinov2-5.20": [[-0.477105, -0.035639, 0.622323], [-0.177038, -0.295746, 0.495340]],
}


@pytest.fixture(params=LOGITS)
def key(request):
    stored.write(request.param, (EARLIER / f"{request.param}.safetensors").read_bytes())
    model.load.cache_clear()
    return request.param


def earlier_download(key, path, without="nothing"):
    weights = {name: one for name, one in load_file(stored.path_of(key)).items() if without not in name}
    del weights[stored.MISTAKES]
    blueprint = stored.read(key).card.members[0].blueprint
    return download(path, weights, version=2, classes=list("abc"), sides=[64, 64, 70], backbone=blueprint)


def test_an_earlier_model_predicts_as_it_did_however_it_is_opened(key, tmp_path):
    (tmp_path / "new.zip").write_bytes(pack(key))
    shutil.unpack_archive(tmp_path / "new.zip", tmp_path / "new")
    for logits in (
        model.load(key).logits(PIXELS),
        open_model(earlier_download(key, tmp_path / "old.zip")).logits(PIXELS),
        open_model(tmp_path / "new.zip").logits(PIXELS),
        runpy.run_path(tmp_path / "new" / "predict.py")["model"](PIXELS),
    ):
        torch.testing.assert_close(logits, torch.tensor(LOGITS[key]), rtol=0, atol=1e-4)


def test_weights_are_written_under_the_names_of_the_checkpoints_on_the_hub(key):
    # Inside transformers 5.15, DINOv2's layers still had those names.
    lasting = {name for name in load_file(EARLIER / "dinov2-5.15.safetensors") if name.startswith(BODY)}
    packed, opened = zipfile.ZipFile(io.BytesIO(pack(key))).read("model.safetensors"), model.load(key)
    for content in (packed, opened.as_file(opened.card, {})):
        assert {name.removeprefix("members.0.") for name in load(content) if BODY in name} == lasting


def test_a_missing_layer_is_not_made_up(key, tmp_path):
    with pytest.raises(LabError, match="damaged"):
        open_model(earlier_download(key, tmp_path / "model.zip", without="norm1"))


@pytest.mark.parametrize("kind", RENAMINGS)
@pytest.mark.parametrize("written", ["inner", "checkpoint"])
def test_every_renamed_family_gets_its_checkpoints_names(kind, written):
    weights = {BODY + name: torch.zeros(1) for name in NAMES[kind][written]}
    renamed = with_lasting_names(weights, {"config": {"model_type": kind}})
    assert renamed.keys() == {BODY + name for name in NAMES[kind]["checkpoint"]}
