"""Reads a model's files as a network, and as the blueprint from which `skeleton` builds it again."""

import inspect
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import nn

from ..errors import LabError
from .backbone import fitting_side
from .families import FAMILIES, TOKENS, WITH_A_TOWER
from .pretrained import CONFIG, COPIES, PREPROCESSOR, PROCESSOR, WEIGHTS, Pretrained

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
UNCHANGED = {"mean": [0.0] * 3, "std": [1.0] * 3}
# A checkpoint may lack these weights, because the features do not use them or they start as no change.
DISPENSABLE = re.compile(r"mask_token|num_batches_tracked|pooler\.layernorm")
# Transformers may read only the files that were fetched for it, and may run none of their code.
LOCAL = {"trust_remote_code": False, "local_files_only": True}

Read = tuple[nn.Module, dict[str, Any]]


def read(pretrained: Pretrained, side: int) -> Read:
    config = json.loads(pretrained.file(CONFIG).read_bytes())
    if "architecture" in config:
        return _from_timm(pretrained, config, side)
    if pretrained.reading == 1:
        body = _transformers_model(pretrained)[0]
        return body, _blueprint_of(body, _preprocessor(pretrained))
    return _by_family(pretrained, config.get("model_type"))


def shape_only(arguments: dict[str, Any]) -> bool:
    """Whether these arguments for timm only shape a network. Others could make it open or download a file."""
    import timm

    loaders = inspect.signature(timm.create_model).parameters
    return all(
        name not in loaders
        and not name.startswith("pretrained")
        and (shape_only(value) if isinstance(value, dict) else not re.search(r"[/:\\]", str(value)))
        for name, value in arguments.items()
    )


def _from_timm(pretrained: Pretrained, config: dict[str, Any], side: int) -> Read:
    import timm

    name = config["architecture"]
    if not timm.is_model(name) or ":" in name:
        raise LabError(f"{pretrained.source} is a “{name}”, which timm does not know.")
    usage = config.get("pretrained_cfg", {})
    saved: dict[str, Any] = {}
    if pretrained.reading > 1:
        # Early configs hold everything at their top level.
        usage, saved = usage or config, config.get("model_args") or {}
    if not shape_only(saved):
        raise LabError(f"The {CONFIG} of {pretrained.source} asks for other files, so it is not opened.")
    if saved.get("in_chans", 3) != 3:
        raise LabError(f"{pretrained.source} does not take red, green and blue. Choose another model.")
    weights = load_file(pretrained.file(WEIGHTS))
    arguments = {key: config[key] for key in ("global_pool",) if key in config} | saved | {"num_classes": 0}
    # Position tables and windows depend on the size of the image, and timm fits them to it.
    if "pos_embed" in weights or (pretrained.reading > 1 and usage.get("fixed_input_size")):
        arguments["img_size"] = side
    if pretrained.stages:
        arguments = {"features_only": True, "out_indices": [*range(1, pretrained.stages + 1)]}
    body: Any = timm.create_model(
        name, pretrained=True, pretrained_cfg_overlay={"state_dict": weights}, **arguments
    )
    usual = body.pretrained_cfg if pretrained.reading > 2 else IMAGENET
    colours = {key: usage.get(key, usual[key]) for key in IMAGENET}
    blueprint = {"library": "timm", "architecture": name, "arguments": arguments, **colours}
    if pretrained.reading > 2:
        blueprint["stride"] = _stride(body)
        if "img_size" in arguments and (fitting := fitting_side(blueprint, side)) != side:
            return _from_timm(pretrained, config, fitting)
    return body, blueprint


def _stride(body: nn.Module) -> int:
    """The first convolution's step, which in a transformer is the side of a patch."""
    return next((max(layer.stride) for layer in body.modules() if isinstance(layer, nn.Conv2d)), 1)


def _by_family(pretrained: Pretrained, kind: str | None) -> Read:
    from transformers import AutoConfig

    if kind not in (*FAMILIES, *WITH_A_TOWER):
        raise LabError(
            f"{pretrained.source} is a “{str(kind)[:60]}” model, and SDA Lab does not know how that family "
            "sums up a picture. Choose a model of timm’s, or one of a family such as BEiT, CLIP, ConvNeXt, "
            "DINOv2, ResNet, SigLIP, Swin or ViT."
        )
    config = AutoConfig.from_pretrained(_folder(pretrained), **LOCAL)
    config = config.vision_config if kind in WITH_A_TOWER else config
    family = FAMILIES[config.model_type]
    # SigLIP pools in a head, which some of its checkpoints do without.
    if not getattr(config, "vision_use_head", True):
        family = TOKENS
    if family.masks:
        config.mask_ratio = 0.0
    body, report = _transformers_model(pretrained, config=config, **family.arguments)
    if lacking := sorted(name for name in report["missing_keys"] if not DISPENSABLE.search(name)):
        raise LabError(f"The weights of {pretrained.source} lack some of its layers, such as {lacking[0]}.")
    preprocessor = _preprocessor(pretrained)
    pooling = "class-token-and-patches" if pretrained.with_patches else family.pooling
    blueprint = _blueprint_of(body, preprocessor) | {"pooling": pooling, "arguments": family.arguments}
    if family.masks:
        blueprint["patch"] = config.patch_size
    if family.has_one_size:
        blueprint["side"] = config.image_size if isinstance(config.image_size, int) else config.image_size[0]
    if pretrained.reading > 2:
        has_processor = preprocessor or (kind in WITH_A_TOWER and _preprocessor(pretrained, PROCESSOR))
        return body, blueprint | {"stride": _stride(body)} | (_colours(pretrained) if has_processor else {})
    # The only preprocessor that can reverse the colours is MobileViT's, which never normalises them.
    if "do_flip_channel_order" in preprocessor or preprocessor.get("do_normalize") is False:
        blueprint |= UNCHANGED | {"is_bgr": bool(preprocessor.get("do_flip_channel_order"))}
    return body, blueprint


def _colours(pretrained: Pretrained) -> dict[str, Any]:
    """What the model's own processor does to colours, which is read from what it makes of flat pictures.

    Every family has other settings for that, and other defaults, so only running it tells.
    """
    from transformers import AutoImageProcessor

    processor = AutoImageProcessor.from_pretrained(_folder(pretrained), **LOCAL)
    pictures = [Image.new("RGB", (32, 32), colour) for colour in ("black", "white", "red")]
    given = processor(pictures, return_tensors="pt")["pixel_values"].double()
    black, white, red = given[:, :, given.shape[2] // 2, given.shape[3] // 2]
    if is_bgr := bool(red[2] != black[2]):
        black, white = black.flip(0), white.flip(0)
    std = 1 / (white - black)
    return {"mean": (-black * std).tolist(), "std": std.tolist(), "is_bgr": is_bgr}


def _folder(pretrained: Pretrained) -> Path:
    return COPIES.get(pretrained) or (
        Path(pretrained.source) if pretrained.is_folder else pretrained.file(CONFIG).parent
    )


def _transformers_model(pretrained: Pretrained, **options: Any) -> tuple[Any, dict[str, Any]]:
    """Gives the model, and transformers' report of the weights that it did not find."""
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    pretrained.file(WEIGHTS)
    return AutoModel.from_pretrained(
        _folder(pretrained),
        use_safetensors=True,
        # By default, transformers may download compiled kernels from the hub, and run them.
        use_kernels=False,
        dtype=torch.float32,
        output_loading_info=True,
        **LOCAL | options,
    )


def _preprocessor(pretrained: Pretrained, name: str = PREPROCESSOR) -> dict[str, Any]:
    with suppress(FileNotFoundError):
        return json.loads(pretrained.file(name).read_bytes())
    return {}


def _blueprint_of(body: Any, preprocessor: dict[str, Any]) -> dict[str, Any]:
    takes = inspect.signature(body.forward).parameters
    config = json.loads(body.config.to_json_string(use_diff=False))
    return {
        "library": "transformers",
        "config": {key: value for key, value in config.items() if key != "_name_or_path"},
        "call": {"interpolate_pos_encoding": True} if "interpolate_pos_encoding" in takes else {},
        **{key: preprocessor.get(f"image_{key}", usual) for key, usual in IMAGENET.items()},
    }
