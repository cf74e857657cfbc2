"""Tiny random models of each family, against what their own libraries make of them."""

import json
import shutil

import pytest
import timm
import torch
import transformers
from safetensors.torch import load_file, save_file
from torchvision.transforms.functional import normalize

from sda_lab import LabError, compare, predict
from sda_lab.core.models.bundle import pack
from sda_lab.core.models.card import MemberCard
from sda_lab.core.models.downloaded import _check_safe
from sda_lab.core.models.model import weights_of
from sda_lab.core.runs import models, store
from sda_lab.core.training import backbones, pretrained
from sda_lab.core.training.algorithm import batch_norms
from sda_lab.core.training.backbone import load_weights, skeleton
from sda_lab.core.training.devices import reduced_precision
from sda_lab.core.training.families import FAMILIES
from sda_lab.core.training.streamlined import PackedLinear, features_of

SIDE = 64
IMAGES = torch.rand(2, 3, SIDE, SIDE, generator=torch.Generator().manual_seed(0))
PIXELS = normalize(IMAGES, **backbones.IMAGENET)

TEXT = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
VIT = TEXT | {"image_size": SIDE, "patch_size": 16}
STAGES = {"hidden_sizes": [8, 8, 16, 16], "depths": [1] * 4}
SWIN = {"image_size": SIDE, "embed_dim": 8, "depths": [2, 1], "num_heads": [1, 2], "window_size": 8}
PYRAMID = STAGES | {"num_attention_heads": [1] * 4, "image_size": SIDE}
# The features of these families must be what their own classifier is given.
CLASSIFIED = {
    "beit": VIT,
    "bit": {"embedding_size": 32, "hidden_sizes": [32, 32], "depths": [1, 1], "num_groups": 2},
    "convnext": STAGES,
    "convnextv2": STAGES,
    "data2vec-vision": VIT,
    "deit": VIT | {"architectures": ["DeiTForImageClassification"]},
    "efficientnet": {"width_coefficient": 0.1, "depth_coefficient": 0.1, "hidden_dim": 128},
    "focalnet": {"embed_dim": 8, "hidden_sizes": [8, 16, 32, 64], "depths": [1] * 4},
    "hiera": {"embed_dim": 8, "depths": [1] * 4, "num_heads": [1] * 4, "image_size": [SIDE, SIDE]},
    "ijepa": VIT,
    "levit": {
        "architectures": ["LevitForImageClassification"],
        "image_size": SIDE,
        "hidden_sizes": [16] * 3,
        "num_attention_heads": [1] * 3,
        "depths": [1] * 3,
        "key_dim": [8] * 3,
    },
    "mobilenet_v1": {"depth_multiplier": 0.05},
    "mobilenet_v2": {"depth_multiplier": 0.05},
    "mobilevit": {"hidden_sizes": [8] * 3, "neck_hidden_sizes": [8] * 7},
    "mobilevitv2": {"width_multiplier": 0.1},
    "pvt": PYRAMID,
    "pvt_v2": PYRAMID,
    "regnet": STAGES | {"groups_width": 8},
    "resnet": STAGES,
    "segformer": PYRAMID,
    "swin": SWIN,
    "swinv2": SWIN,
    "vit": VIT,
    "vit_msn": VIT,
}
# These have no classifier, or one with layers of its own before the last.
POOLED = {
    "clip_vision_model": VIT,
    "dinov2": VIT,
    "dinov2_with_registers": VIT,
    "dinov3_convnext": STAGES,
    "dinov3_vit": VIT,
    "siglip_vision_model": VIT,
}
MAPS = {
    "cvt": {"embed_dim": [8] * 3, "num_heads": [1] * 3, "depth": [1, 2, 3]},
    "poolformer": STAGES,
    "swiftformer": {"embed_dims": [8] * 4, "depths": [1] * 4},
}


def shaken(model):
    """Fresh weights make some networks give next to nothing, and every norm the same."""
    torch.manual_seed(0)
    for weights in model.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    for norm in batch_norms(model):
        norm.momentum = 1
    if batch_norms(model):
        model.train()(torch.randn(8, 3, SIDE, SIDE))
    return model.eval().requires_grad_(False)


def saved(folder, kind, settings, auto=transformers.AutoModel):
    model = shaken(auto.from_config(transformers.AutoConfig.for_model(kind, **settings)))
    model.save_pretrained(folder)
    return model


def load(folder, side=SIDE):
    return backbones.load(pretrained.find(str(folder)), side).requires_grad_(False)


def check(folder, expected, side=SIDE):
    """The features are the expected ones, and so are those of a network rebuilt from its blueprint."""
    backbone = load(folder, side)
    blueprint = json.loads(json.dumps(backbone.blueprint))
    _check_safe(MemberCard(network="frozen", side=side, fed_side=side, blueprint=blueprint))
    rebuilt = skeleton(blueprint, side)
    load_weights(torch.nn.Sequential(rebuilt), weights_of(torch.nn.Sequential(backbone)))
    assert not torch.equal(expected[0], expected[1])
    for network in (backbone, rebuilt):
        torch.testing.assert_close(network(IMAGES), expected.flatten(1), rtol=1e-4, atol=1e-4)
    with reduced_precision(IMAGES.device):
        rounded = backbone(IMAGES).float()
    assert torch.cosine_similarity(features_of(IMAGES, backbone).float(), rounded).min() > 0.99
    assert all(one.dtype == torch.float32 for one in backbone.parameters())


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch lacks oneDNN")
def test_a_packed_layer_gives_what_torchs_own_does():
    layer = torch.nn.Linear(SIDE, 5).requires_grad_(False)
    torch.testing.assert_close(PackedLinear(layer)(IMAGES), layer(IMAGES))


def test_every_family_is_tested():
    assert FAMILIES.keys() == {*CLASSIFIED, *POOLED, *MAPS, "vit_mae"}


@pytest.mark.parametrize("kind", CLASSIFIED)
def test_features_are_what_the_familys_classifier_is_given(kind, tmp_path):
    model = saved(tmp_path, kind, CLASSIFIED[kind], transformers.AutoModelForImageClassification)
    given = []
    model.classifier.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0]))
    model(PIXELS)
    check(tmp_path, *given)


@pytest.mark.parametrize("kind", [*POOLED, *MAPS])
def test_features_are_the_pooled_output_or_else_the_mean_of_the_map(kind, tmp_path):
    output = saved(tmp_path, kind, (POOLED | MAPS)[kind])(PIXELS)
    check(tmp_path, output.pooler_output if kind in POOLED else output.last_hidden_state.mean(dim=(2, 3)))


@pytest.mark.parametrize("kind", ["clip", "siglip"])
def test_of_a_model_for_images_and_text_the_image_tower_is_used(kind, tmp_path):
    model = saved(tmp_path, kind, {"vision_config": VIT, "text_config": TEXT})
    check(tmp_path, model.vision_model(PIXELS).pooler_output)


def test_siglip_without_its_head_gives_the_mean_of_its_tokens(tmp_path):
    model = saved(tmp_path, "siglip_vision_model", VIT | {"vision_use_head": False})
    check(tmp_path, model(PIXELS).last_hidden_state.mean(dim=1))


def test_a_masked_autoencoder_sees_every_patch_and_draws_nothing(tmp_path):
    model = saved(
        tmp_path, "vit_mae", VIT | {"decoder_num_hidden_layers": 1}, transformers.AutoModelForPreTraining
    )
    model.config.mask_ratio = 0.0
    check(tmp_path, model.vit(PIXELS).last_hidden_state[:, 0])
    backbone, state = load(tmp_path, 40), torch.get_rng_state()
    assert torch.equal(backbone(IMAGES), backbone(IMAGES)) and torch.equal(state, torch.get_rng_state())


def test_a_family_of_one_size_is_given_that_size(tmp_path):
    expected = saved(tmp_path, "swin", SWIN)(PIXELS).pooler_output
    check(tmp_path, expected, side=24)
    for side in (24, 32):
        shared = backbones.shared(pretrained.find(str(tmp_path)), side, torch.device("cpu"))
        torch.testing.assert_close(shared(IMAGES), expected, rtol=1e-4, atol=1e-4)


def test_an_unknown_family_and_missing_weights_are_refused_by_name(tmp_path):
    saved(tmp_path, "yolos", TEXT | {"image_size": [SIDE, SIDE]})
    with pytest.raises(LabError, match="is a “yolos” model"):
        load(tmp_path)
    saved(tmp_path, "siglip_vision_model", VIT)
    weights = load_file(file := tmp_path / "model.safetensors")
    save_file({name: one.clone() for name, one in weights.items() if "head." not in name}, file)
    with pytest.raises(LabError, match=r"lack some of its layers, such as .*head"):
        load(tmp_path)


def saved_by_timm(folder, name, **arguments):
    model = shaken(timm.create_model(name, **arguments))
    timm.models._hub.save_for_hf(model, folder, model_args=arguments, safe_serialization=True)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        # These first two change no weight's shape, so to ignore them would raise no error.
        ("test_resnet", {"act_layer": "gelu"}),
        ("test_vit", {"num_heads": 4}),
        ("test_vit", {"depth": 1, "patch_size": 8, "img_size": 32, "global_pool": "avg"}),
        ("swin_tiny_patch4_window7_224", {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 2]}),
    ],
)
def test_timms_model_args_are_followed(name, arguments, tmp_path):
    saved_by_timm(tmp_path, name, **arguments)
    sized = {} if "resnet" in name else {"img_size": SIDE}
    model = timm.create_model(f"local-dir:{tmp_path}", pretrained=True, num_classes=0, **sized).eval()
    check(tmp_path, model(normalize(IMAGES, model.pretrained_cfg["mean"], model.pretrained_cfg["std"])))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"checkpoint_path": "weights"}, "not opened"),
        ({"pretrained_cfg_overlay": {"file": "weights"}}, "not opened"),
        ({"in_chans": 1}, "red, green and blue"),
    ],
)
def test_model_args_that_name_files_or_other_channels_are_refused(arguments, words, folders, tmp_path):
    config = shutil.copytree(folders / "test_resnet", tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"model_args": arguments}))
    with pytest.raises(LabError, match=words):
        load(config.parent)


@pytest.mark.steps(20)
def test_an_earlier_model_predicts_as_it_did_and_lends_nothing_to_a_new_run(
    images, tmp_path, home, monkeypatch
):
    swin = saved(tmp_path / "swin", "swin", SWIN)
    settings = {"model": tmp_path / "swin", "size": SIDE, "methods": "erm", "seeds": 1, "rule": "paper"}
    with monkeypatch.context() as earlier:
        find = pretrained.find
        earlier.setattr(pretrained, "find", lambda name: find(name).but(reading=1))
        old = compare(images, hold_out="red", **settings)["id"]
        first_token = swin(PIXELS).last_hidden_state[:, 0]
        check(tmp_path / "swin", first_token)
    before, blocks = predict(old, images / "red")["predictions"], {*home.rglob("*.npz")}

    new = compare(images, hold_out="red", **settings)["id"]
    assert len({*home.rglob("*.npz")}) == 2 * len(blocks) > 0
    assert predict(new, images / "red")["predictions"] != before
    for run in (old, new):
        (download := tmp_path / "model.zip").write_bytes(pack(models.key_of(store.get(run), None, None)))
        assert predict(download, images / "red") == predict(run, images / "red")
    assert predict(old, images / "red")["predictions"] == before
