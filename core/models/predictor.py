"""Saves a trained network, and asks it about new images."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load as load_bytes
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..augment.preparation import with_channels
from ..data.decode import decode
from ..data.images import Pixels
from ..training import networks
from ..training.backbone import BODY, head, load_weights, skeleton, voter
from ..training.pretrained import WEIGHTS
from .earlier_names import with_lasting_names
from .model import Model, Voter
from .stored import MADE, MISTAKES, PARTNER, Card, read


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A transformers model's weights get the names of its checkpoints, which every later version reads."""
    weights = network.state_dict()
    body = dict(network.named_modules()).get(BODY.rstrip("."))
    if save_checkpoint := getattr(body, "save_pretrained", None):
        weights = {name: tensor for name, tensor in weights.items() if not name.startswith(BODY)}
        with TemporaryDirectory() as folder:
            save_checkpoint(folder)
            checkpoint = load_bytes(Path(folder, WEIGHTS).read_bytes())
        weights |= {BODY + name: tensor for name, tensor in checkpoint.items()}
    return {name: tensor.cpu().contiguous().clone() for name, tensor in weights.items()}


def as_file(
    network: nn.Module,
    partner: nn.Module | None,
    card: Card,
    mistake_pixels: Pixels,
    made: Tensor | None = None,
) -> bytes:
    tensors = weights_of(network) | {MISTAKES: torch.from_numpy(mistake_pixels).contiguous()}
    if made is not None:
        tensors[MADE] = (made.clamp(0, 1) * 255).round().byte().cpu().contiguous()
    if partner:
        tensors |= {PARTNER + name: tensor for name, tensor in weights_of(partner).items()}
    return save(tensors, {"card": card.model_dump_json()})


@lru_cache(maxsize=2)
def assemble(key: str) -> tuple[Card, nn.Sequential, nn.Sequential | None]:
    """Builds the whole network and any partner, each from images to logits, on the CPU."""
    stored = read(key)
    card, plan, classes = stored.card, stored.card.plan, len(stored.card.class_names)
    weights = {
        name: tensor for name, tensor in load_file(stored.path).items() if name not in (MISTAKES, MADE)
    }
    partner = None
    if plan.partner and card.partners_blueprint:
        partner = voter(card.partners_blueprint, plan.partner.side, classes).eval().requires_grad_(False)
        own = [name for name in weights if name.startswith(PARTNER)]
        load_weights(partner, {name.removeprefix(PARTNER): weights.pop(name) for name in own})
    if card.blueprint:
        backbone = skeleton(card.blueprint, plan.side)
        network = nn.Sequential(backbone, head(backbone.width, classes, plan.experts))
    else:
        network = networks.build(plan, card.channels, classes)
    if plan.network == "frozen":
        network[1].load_state_dict(weights)
    else:
        load_weights(network, with_lasting_names(weights, card.blueprint))
    return card, network.eval().requires_grad_(False), partner


def model_of(card: Card, network: nn.Sequential, partner: nn.Sequential | None) -> Model:
    plan = card.plan
    voters = [
        Voter.of(
            network, plan.fed_side(card.stored_side), plan.views_under(card.recipe), plan.network == "frozen"
        )
    ]
    if partner and plan.partner:
        voters.append(Voter(partner, min(plan.partner.side, card.stored_side), is_frozen=True))
    return Model(
        card.class_names, card.channels, card.stored_side, tuple(card.in_use), tuple(voters), card.view
    )


def load(key: str) -> Model:
    return model_of(*assemble(key))


def predict(key: str, content: bytes) -> tuple[Pixels, dict[str, float]]:
    """The image as the model is given it, and each class's probability, the likeliest first."""
    model = load(key)
    pixels = decode(content, model.stored_side, view=model.view)
    chances = dict(zip(model.class_names, model.logits(pixels[None]).softmax(1)[0].tolist(), strict=True))
    return with_channels(pixels, model.channels), dict(sorted(chances.items(), key=lambda item: -item[1]))
