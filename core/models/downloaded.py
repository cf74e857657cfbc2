"""Opens a model that was downloaded from SDA Lab.

Only its weights and its JSON are read, and no code is run.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import torch
from safetensors.torch import load
from torch import Tensor

from ..data.imports.trees import open_tree
from ..errors import LabError
from ..training.plan import Scratch
from ..training.readers import shape_only
from ..training.scratch import from_scratch
from .card import Card, MemberCard, partner_of
from .earlier_weights import PARTNER, last_layer
from .model import Model

ABOUT, WEIGHTS = "model.json", "model.safetensors"
# These settings could make transformers fetch code or other models.
UNSAFE_SETTING = re.compile(r"auto_map|backbone|timm|implementation|quantization", re.IGNORECASE)
MEDDLES = "This model’s description asks for files or code from elsewhere, so it is not opened."


def open_model(path: Path) -> Model:
    """`path` is the zip, or the folder that it unpacks to."""
    with open_tree(path, confined=True) as tree:
        found = [name for name in tree.names if f"/{name}".endswith(f"/{ABOUT}")]
        if len(found) != 1:
            raise LabError(f"{path.name} is not a model from SDA Lab, which is a zip that holds one {ABOUT}.")
        content, folder = tree.read(found[0]), found[0].removesuffix(ABOUT)
        try:
            about, weights = json.loads(content), load(tree.read(folder + WEIGHTS))
            if about.get("partner"):
                second = load(tree.read(f"{folder}partner.safetensors"))
                weights |= {PARTNER + name: tensor for name, tensor in second.items()}
            card = _earlier_card(about, weights) if about["version"] in (1, 2) else Card.from_json(content)
            for member in card.members:
                _check_safe(member)
            model = Model.of(card, weights)
            model.logits(torch.zeros(1, 3, card.stored_side, card.stored_side, dtype=torch.uint8).numpy())
            return model
        except (LabError, MemoryError):
            raise
        except Exception:  # Each library fails in its own way.
            raise LabError(
                f"{path.name} is damaged: its weights and its {ABOUT} do not fit together."
            ) from None


def _earlier_card(about: dict[str, Any], weights: dict[str, Tensor]) -> Card:
    stored_side, fed_side, side = about["sides"]
    given = {name: about[name] for name in ("experts", "views", "in_use") if name in about}
    first = MemberCard.checked(network="fine-tuned", side=side, fed_side=fed_side, **given)
    card = Card.checked(
        stored_side=stored_side,
        members=[first],
        **{name: about[name] for name in ("version", "classes", "channels", "view") if name in about},
    )
    if blueprint := about["backbone"]:
        # It does not say whether its backbone was frozen, so only half a network is taken to be fine-tuned.
        first = first.but(
            blueprint=blueprint, is_frozen=not blueprint.get("arguments", {}).get("features_only")
        )
    else:
        first = next(
            _fitting(card, {name: one for name, one in weights.items() if not name.startswith(PARTNER)})
        )
    partners = [
        partner_of(first, one["side"], one["backbone"], stored_side) for one in [about.get("partner")] if one
    ]
    return card.but(members=[first, *partners])


def _fitting(card: Card, weights: dict[str, Tensor]) -> Iterator[MemberCard]:
    """Such a download names its network only in its code, so it is known by its weights' shapes."""
    (member,), hidden = card.members, weights[f"{last_layer(weights)}.weight"].shape[1]
    for name in get_args(Scratch):
        with suppress(RuntimeError):  # The network cannot be built for this size, or the weights are not its.
            network = from_scratch(
                name, card.channels, member.side, len(card.classes), hidden, member.experts
            )
            network.load_state_dict(weights)
            yield member.but(network=name, hidden=hidden)


def _check_safe(member: MemberCard) -> None:
    if member.pretrained:
        raise LabError(MEDDLES)
    if not (blueprint := member.blueprint):
        return
    arguments = blueprint.get("arguments", {})
    if blueprint["library"] == "timm":
        is_plain = re.fullmatch(r"\w*", blueprint["architecture"]) and shape_only(arguments)
    else:
        is_plain = arguments.keys() <= {"add_pooling_layer"}
    if not is_plain or any(map(UNSAFE_SETTING.search, _settings(blueprint.get("config", {})))):
        raise LabError(MEDDLES)
    if not (8 <= blueprint.get("side", 8) <= 1024 and 1 <= blueprint.get("stride", 1) <= 1024):
        raise ValueError("the side is none of ours")


def _settings(config: dict[str, Any]) -> Iterator[str]:
    """The names of the settings that are in use, at any depth, and the kinds of model."""
    for name, value in config.items():
        if value:
            yield f"{name} {value}" if name == "model_type" else name
        if isinstance(value, dict):
            yield from _settings(value)
