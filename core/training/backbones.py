"""Pretrained networks that turn images into features, loaded through timm, transformers or torchvision."""

import copy
import threading
from functools import lru_cache
from weakref import WeakValueDictionary

import torch
from torch import nn

from ..errors import LabError
from .backbone import Backbone, fitting_side
from .pretrained import ALEXNET, Pretrained, missing_files
from .readers import IMAGENET, read

_LOADING = threading.Lock()
_LOADED: WeakValueDictionary[tuple[Pretrained, torch.device], Backbone] = WeakValueDictionary()


def load(pretrained: Pretrained, side: int) -> Backbone:
    """Gives the caller a copy of its own, which it may fine-tune."""
    try:
        if pretrained.source == ALEXNET:
            return Backbone(_alexnet(), {"library": "torchvision", **IMAGENET}, side)
        return Backbone(*read(pretrained, side), side)
    except FileNotFoundError:
        raise missing_files(pretrained.source) from None
    except (LabError, MemoryError):
        raise
    except Exception as error:  # Each architecture fails in its own way.
        reason = str(error).strip().splitlines()[0][:300].rstrip(".") if str(error).strip() else repr(error)
        raise LabError(f"Cannot use {pretrained.source} on pictures of {side} pixels: {reason}.") from error


def shared(pretrained: Pretrained, side: int, device: torch.device) -> Backbone:
    """Gives the one copy that all threads use, which must never be trained."""
    with _LOADING:
        return _shared(pretrained, side, device)


@lru_cache(maxsize=3)
def _shared(pretrained: Pretrained, side: int, device: torch.device) -> Backbone:
    # A transformers model is the same for images of any size, so its copies for different sides share it.
    if (twin := _LOADED.get((pretrained, device))) and twin.blueprint["library"] == "transformers":
        backbone = copy.copy(twin)
        backbone.side = fitting_side(twin.blueprint, side)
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
