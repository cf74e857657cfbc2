"""Saves a trained network, and asks it about new images."""

from functools import lru_cache

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..data.decode import decode
from ..data.images import Pixels
from ..training import backbones, networks
from ..training.feed import resized
from .stored import MISTAKES, Card, read


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.cpu().contiguous().clone() for name, tensor in network.state_dict().items()}


def as_file(network: nn.Module, card: Card, mistake_pixels: Pixels) -> bytes:
    tensors = weights_of(network) | {MISTAKES: torch.from_numpy(mistake_pixels).contiguous()}
    return save(tensors, {"card": card.model_dump_json()})


@lru_cache(maxsize=2)
def assemble(key: str) -> tuple[Card, nn.Sequential]:
    """The whole network, from images to logits, on the CPU."""
    stored = read(key)
    card, plan, classes = stored.card, stored.card.plan, len(stored.card.class_names)
    weights = {name: tensor for name, tensor in load_file(stored.path).items() if name != MISTAKES}
    if card.blueprint:
        backbone = backbones.skeleton(card.blueprint, plan.side)
        network = nn.Sequential(backbone, networks.head(backbone.width, classes))
    else:
        network = networks.build(plan, card.channels, classes)
    (network[1] if plan.network == "frozen" else network).load_state_dict(weights)
    return card, network.eval().requires_grad_(False)


def predict(key: str, content: bytes) -> tuple[Pixels, dict[str, float]]:
    """The image as the model is given it, and each class's probability, the likeliest first."""
    card, network = assemble(key)
    pixels = decode(content, card.stored_side)
    if card.channels == 1:
        pixels = pixels.mean(axis=0, keepdims=True).round().astype(np.uint8)
    images = resized(pixels[None].copy(), card.plan.fed_side(card.stored_side)) / 255
    chances = dict(zip(card.class_names, network(images).softmax(1)[0].tolist(), strict=True))
    return pixels, dict(sorted(chances.items(), key=lambda item: -item[1]))
