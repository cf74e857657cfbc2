"""A backbone is given the colours that its own processor gives, and sees every row and column."""

import json

import pytest
import timm
import torch
import transformers
from PIL import Image
from torch import nn
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING

from sda_lab.core.training import backbones, pretrained
from sda_lab.core.training.backbone import skeleton
from sda_lab.core.training.families import FAMILIES
from tests.models.test_families import CLASSIFIED, MAPS, POOLED, SIDE, TEXT, VIT, load, saved, saved_by_timm

SETTINGS = CLASSIFIED | POOLED | MAPS | {"vit_mae": VIT}
BYTES = torch.randint(256, (SIDE, SIDE, 3), generator=torch.Generator().manual_seed(0), dtype=torch.uint8)
PICTURE, IMAGE = Image.fromarray(BYTES.numpy()), BYTES.permute(2, 0, 1)[None] / 255
# SDA Lab shows a model the whole picture, where a processor may cut off its margins.
WHOLE = {"do_resize": False, "do_center_crop": False}
# These families have no processor under their own name, and their checkpoints on the hub borrow one.
BORROWED = {
    "clip_vision_model": "clip",
    "siglip_vision_model": "siglip",
    "dinov2_with_registers": "dinov2",
    "dinov3_convnext": "dinov3_vit",
}


def processor_of(kind, **settings):
    config = transformers.CONFIG_MAPPING[BORROWED.get(kind, kind)]
    return IMAGE_PROCESSOR_MAPPING[config]["torchvision"](**settings)


def given_to(backbone):
    given = []
    backbone.body.register_forward_pre_hook(
        lambda _, places, names: given.extend(places or [names["pixel_values"]]), with_kwargs=True
    )
    backbone(IMAGE)
    return given[0]


def check_colours(folder, processor):
    expected = processor(PICTURE, return_tensors="pt", **WHOLE)["pixel_values"]
    torch.testing.assert_close(given_to(load(folder)), expected, rtol=1e-4, atol=1e-4)


def check_every_pixel_counts(backbone, side):
    image = torch.rand(1, 3, side, side, generator=torch.Generator().manual_seed(0), requires_grad=True)
    effect = torch.autograd.grad(backbone(image)[0, :4].sum(), image)[0].abs().sum(dim=(0, 1))
    assert effect.sum(dim=0).all() and effect.sum(dim=1).all()


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_family_gets_its_processors_colours_and_sees_the_whole_picture(kind, tmp_path):
    saved(tmp_path, kind, SETTINGS[kind])
    (processor := processor_of(kind)).save_pretrained(tmp_path)
    check_colours(tmp_path, processor)
    check_every_pixel_counts(load(tmp_path, 78), 78)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("efficientnet", {"include_top": True, "image_std": [0.48, 0.47, 0.46], "rescale_offset": True}),
        ("efficientnet", {"include_top": False}),
        # Apple's checkpoints spell the setting so, which the processor passes over.
        ("mobilevit", {"do_flip_channels": True}),
        ("mobilevit", {"do_flip_channel_order": False}),
        ("vit", {"do_normalize": False}),
        ("vit", {"do_rescale": False, "image_mean": 120, "image_std": 60}),
    ],
)
def test_a_processors_settings_and_its_defaults_are_followed(kind, settings, tmp_path):
    saved(tmp_path, kind, SETTINGS[kind])
    name = type(processor_of(kind)).__name__.replace("ImageProcessor", "FeatureExtractor")
    (tmp_path / pretrained.PREPROCESSOR).write_text(json.dumps(settings | {"feature_extractor_type": name}))
    check_colours(tmp_path, processor_of(kind, **settings))


def test_a_processor_for_images_and_text_is_followed(tmp_path):
    saved(tmp_path, "siglip", {"vision_config": VIT, "text_config": TEXT})
    processor = processor_of("siglip")
    (tmp_path / pretrained.PROCESSOR).write_text(json.dumps({"image_processor": processor.to_dict()}))
    check_colours(tmp_path, processor)


def test_timms_own_colours_stand_in_for_those_that_a_config_lacks(tmp_path):
    saved_by_timm(tmp_path, "test_vit")
    (tmp_path / pretrained.CONFIG).write_text(json.dumps({"architecture": "test_vit"}))
    usage = timm.data.resolve_model_data_config(timm.create_model("test_vit"))
    transform = timm.data.create_transform(**usage | {"input_size": SIDE, "crop_pct": 1})
    torch.testing.assert_close(given_to(load(tmp_path))[0], transform(PICTURE))


@pytest.mark.parametrize("name", ["dinov2", "vit", "test_vit"])
def test_no_side_leaves_a_part_of_a_patch_unseen(name, folders):
    model = pretrained.find(str(folders / name))
    for side in (30, 96, 100):
        backbone = backbones.shared(model, side, torch.device("cpu"))
        rebuilt = skeleton(backbone.blueprint, side)
        rebuilt.load_state_dict(backbone.state_dict())
        patch = next(one.stride[0] for one in backbone.modules() if isinstance(one, nn.Conv2d))
        assert side <= rebuilt.side == backbone.side < side + patch
        check_every_pixel_counts(backbone, side)
        check_every_pixel_counts(rebuilt, side)


def test_a_family_of_one_size_sees_all_of_a_far_larger_picture(tmp_path):
    saved(tmp_path, "swin", SETTINGS["swin"])
    check_every_pixel_counts(load(tmp_path, 300), 300)


def test_an_earlier_reading_keeps_the_inputs_that_its_models_were_trained_on(tmp_path):
    saved(tmp_path, "vit", VIT)
    processor_of("efficientnet", include_top=True).save_pretrained(tmp_path)
    earlier = pretrained.find(str(tmp_path)).but(reading=2)
    torch.testing.assert_close(given_to(backbones.load(earlier, SIDE)), (IMAGE - 0.5) / 0.5)
    assert backbones.load(earlier, 70).side == 70
