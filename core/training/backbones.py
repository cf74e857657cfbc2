"""Pretrained networks that turn images into features, loaded through timm, transformers or torchvision."""

import copy
import inspect
import json
import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import torch
from safetensors.torch import load_file
from torch import nn

from ..errors import LabError
from .backbone import Backbone
from .pretrained import ALEXNET, CONFIG, COPIES, PREPROCESSOR, WEIGHTS, Pretrained, missing_files

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}

_LOADING = threading.Lock()
_LOADED: WeakValueDictionary[tuple[Pretrained, torch.device], Backbone] = WeakValueDictionary()


def load(pretrained: Pretrained, side: int) -> Backbone:
    """Gives the caller a copy of its own, which it may fine-tune."""
    try:
        if pretrained.source == ALEXNET:
            return Backbone(_alexnet(), {"library": "torchvision", **IMAGENET}, side)
        config = json.loads(pretrained.file(CONFIG).read_bytes())
        reader = _from_timm if "architecture" in config else _from_transformers
        return Backbone(*reader(pretrained, config, side), side)
    except FileNotFoundError:
        raise missing_files(pretrained.source) from None
    except (LabError, MemoryError):
        raise
    except Exception as error:  # Each architecture fails in its own way.
        reason = str(error).strip().splitlines()[0][:300].rstrip(".") if str(error).strip() else repr(error)
        raise LabError(f"Cannot use {pretrained.source} on images of {side} pixels: {reason}.") from error


def shared(pretrained: Pretrained, side: int, device: torch.device) -> Backbone:
    """Gives the one copy that all threads use, which must never be trained."""
    with _LOADING:
        return _shared(pretrained, side, device)


@lru_cache(maxsize=3)
def _shared(pretrained: Pretrained, side: int, device: torch.device) -> Backbone:
    # A transformers model takes images of any size, so its copies for different sides share their weights.
    if (twin := _LOADED.get((pretrained, device))) and twin.blueprint["library"] == "transformers":
        backbone = copy.copy(twin)
        backbone.side = side
        return backbone
    backbone = _LOADED[pretrained, device] = load(pretrained, side).requires_grad_(False)
    return backbone.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _alexnet() -> nn.Module:
    from torchvision.models import AlexNet_Weights, alexnet

    try:
        weights = AlexNet_Weights.IMAGENET1K_V1.get_state_dict(
            progress=False, weights_only=True, check_hash=True
        )
    except OSError:
        raise LabError(
            "Cannot download AlexNet: torchvision’s server cannot be reached. Choose another model, or "
            f"put {AlexNet_Weights.IMAGENET1K_V1.url} into {torch.hub.get_dir()}/checkpoints."
        ) from None
    network = alexnet()
    network.load_state_dict(weights)
    network.classifier[-1] = nn.Identity()
    return network


def _from_timm(pretrained: Pretrained, config: dict[str, Any], side: int) -> tuple[nn.Module, dict[str, Any]]:
    import timm

    name, weights = config["architecture"], load_file(pretrained.file(WEIGHTS))
    if not timm.is_model(name) or ":" in name:
        raise LabError(f"{pretrained.source} is a “{name}”, which timm does not know.")
    # Only a transformer's position table depends on the size of the image.
    arguments: dict[str, Any] = {"num_classes": 0} | ({"img_size": side} if "pos_embed" in weights else {})
    arguments |= {"global_pool": config["global_pool"]} if "global_pool" in config else {}
    if pretrained.stages:
        arguments = {"features_only": True, "out_indices": [pretrained.stages]}
    body = timm.create_model(
        name, pretrained=True, pretrained_cfg_overlay={"state_dict": weights}, **arguments
    )
    colours = {key: config.get("pretrained_cfg", {}).get(key, usual) for key, usual in IMAGENET.items()}
    return body, {"library": "timm", "architecture": name, "arguments": arguments, **colours}


def _from_transformers(
    pretrained: Pretrained, _config: dict[str, Any], _side: int
) -> tuple[nn.Module, dict[str, Any]]:
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    pretrained.file(WEIGHTS)
    folder = COPIES.get(pretrained) or (
        pretrained.source if pretrained.is_folder else pretrained.file(CONFIG).parent
    )
    body = AutoModel.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, local_files_only=True, dtype=torch.float32
    )
    if body.main_input_name != "pixel_values":
        raise LabError(f"{pretrained.source} is not a model for images alone.")
    preprocessor = {}
    with suppress(FileNotFoundError):
        preprocessor = json.loads(pretrained.file(PREPROCESSOR).read_bytes())
    takes = inspect.signature(body.forward).parameters
    call = {"interpolate_pos_encoding": True} if "interpolate_pos_encoding" in takes else {}
    config = json.loads(body.config.to_json_string(use_diff=False))
    return body, {
        "library": "transformers",
        "config": {key: value for key, value in config.items() if key != "_name_or_path"},
        "call": call,
        **{key: preprocessor.get(f"image_{key}", usual) for key, usual in IMAGENET.items()},
    }
