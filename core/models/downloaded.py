"""Opens a model that was downloaded from SDA Lab.

Only its weights and its JSON are read, and no code is run.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from safetensors.torch import load
from torch import Tensor, nn

from ..augment.preparation import IN_USE
from ..data.formats.view import FULL_RANGE, View
from ..data.imports.trees import Tree, open_tree
from ..data.limits import MAX_DOMAINS
from ..errors import LabError
from ..training import networks
from ..training.backbone import head, load_weights, skeleton, voter
from ..training.plan import Plan
from ..training.readers import shape_only
from ..value import Value
from .earlier_names import with_lasting_names
from .model import Model, Voter

ABOUT = "model.json"
# These settings could make transformers fetch code or other models.
UNSAFE_SETTING = re.compile(r"auto_map|backbone|timm|implementation|quantization", re.IGNORECASE)


class _Partner(Value):
    side: int = Field(ge=8, le=1024)
    backbone: dict[str, Any]


class _About(Value):
    version: Literal[1, 2, 3]
    classes: tuple[str, ...] = Field(min_length=2)
    channels: Literal[1, 3]
    sides: tuple[int, int, int]
    backbone: dict[str, Any] | None
    partner: _Partner | None = None
    in_use: tuple[str, ...] = ()
    experts: int = Field(default=0, ge=0, le=MAX_DOMAINS)
    views: int = Field(default=1, ge=1, le=8)
    view: View = FULL_RANGE


def open_model(path: Path) -> Model:
    """`path` is the zip, or the folder that it unpacks to."""
    with open_tree(path, confined=True) as tree:
        found = [name for name in tree.names if f"/{name}".endswith(f"/{ABOUT}")]
        if len(found) != 1:
            raise LabError(f"{path.name} is not a model from SDA Lab, which is a zip that holds one {ABOUT}.")
        about = _About.from_users_file(tree.read(found[0]), "a model’s description", "classes")
        try:
            return _assembled(about, tree, found[0].removesuffix(ABOUT))
        except (LabError, MemoryError):
            raise
        except Exception:  # Each library fails in its own way.
            raise LabError(
                f"{path.name} is damaged: its weights and its {ABOUT} do not fit together."
            ) from None


def _assembled(about: _About, tree: Tree, folder: str) -> Model:
    stored_side, fed_side, side = about.sides
    if not all(8 <= one <= 1024 for one in about.sides) or not set(about.in_use) <= IN_USE.keys():
        raise ValueError("the sides or the steps are none of ours")
    weights = load(tree.read(f"{folder}model.safetensors"))
    if about.backbone:
        backbone = skeleton(_safe(about.backbone), side)
        network = nn.Sequential(backbone, head(backbone.width, len(about.classes), about.experts))
    else:
        network = next(
            one for one in _networks(about, side, weights) if _shapes(one.state_dict()) == _shapes(weights)
        )
    load_weights(network, with_lasting_names(weights, about.backbone))
    # A download does not say whether its backbone was frozen, so only half a network is taken to be fine-
    # tuned.
    is_frozen = bool(about.backbone and not about.backbone.get("arguments", {}).get("features_only"))
    voters = [Voter.of(network.eval().requires_grad_(False), fed_side, about.views, is_frozen)]
    if about.partner:
        partner = voter(_safe(about.partner.backbone), about.partner.side, len(about.classes))
        load_weights(partner, load(tree.read(f"{folder}partner.safetensors")))
        voters.append(
            Voter(partner.eval().requires_grad_(False), min(about.partner.side, stored_side), is_frozen=True)
        )
    return Model(about.classes, about.channels, stored_side, about.in_use, tuple(voters), about.view)


def _networks(about: _About, side: int, weights: dict[str, Tensor]) -> Iterator[nn.Sequential]:
    """A network from scratch is named only in the download's code, so it is known here by its weights'
    shapes."""
    last = max(
        (name for name in weights if name.endswith(".weight")), key=lambda name: int(name.split(".")[0])
    )
    unused = {"epochs": 1, "batch_size": 1, "learning_rate": 0, "validation_share": 0}
    for name in networks.FROM_SCRATCH:
        with suppress(RuntimeError):  # Not every network can be built for every size.
            plan = Plan.checked(
                network=name, side=side, hidden=weights[last].shape[1], experts=about.experts, **unused
            )
            yield networks.build(plan, about.channels, len(about.classes))


def _shapes(weights: dict[str, Tensor]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in weights.items()}


def _safe(blueprint: dict[str, Any]) -> dict[str, Any]:
    arguments = blueprint.get("arguments", {})
    if blueprint["library"] == "timm":
        is_plain = re.fullmatch(r"\w*", blueprint["architecture"]) and shape_only(arguments)
    else:
        is_plain = arguments.keys() <= {"add_pooling_layer"}
    if not is_plain or any(map(UNSAFE_SETTING.search, _settings(blueprint.get("config", {})))):
        raise LabError("This model’s description asks for files or code from elsewhere, so it is not opened.")
    if not (8 <= blueprint.get("side", 8) <= 1024 and 1 <= blueprint.get("stride", 1) <= 1024):
        raise ValueError("the side is none of ours")
    return blueprint


def _settings(config: dict[str, Any]) -> Iterator[str]:
    """The names of the settings that are in use, at any depth, and the kinds of model."""
    for name, value in config.items():
        if value:
            yield f"{name} {value}" if name == "model_type" else name
        if isinstance(value, dict):
            yield from _settings(value)
