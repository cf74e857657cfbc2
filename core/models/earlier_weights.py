"""Migrates the weights of a model before version 3.

Such a file holds whole networks, under the names that layers had inside whichever transformers wrote them.
That library goes on reading its checkpoints' names, but not such inner ones. No later file holds them, so the
table here is complete.
"""

import re
from typing import Any

import torch
from torch import Tensor

from ..training.backbone import BODY
from .card import Card
from .stored import MADE, MISTAKES

# The names of the second network's weights begin with this.
PARTNER = "partner."


def migrated(card: Card, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The networks' last layers become one head, which adds their logits as they were added before."""
    first = {name: one for name, one in weights.items() if not name.startswith((PARTNER, MISTAKES, MADE))}
    second = {name.removeprefix(PARTNER): one for name, one in weights.items() if name.startswith(PARTNER)}
    found, slopes, offsets = dict[str, Tensor](), [], torch.zeros(len(card.classes))
    for place, (member, own) in enumerate(zip(card.members, (first, second), strict=False)):
        # Of a frozen network that was stored without its backbone, the head was the whole.
        own = {f"1.{name}": own[name] for name in own} if member.pretrained else own
        own = with_lasting_names(own, member.blueprint)
        if member.experts:
            slopes.append(torch.eye(len(offsets)))
        else:
            slopes.append(own.pop(f"{(last := last_layer(own))}.weight"))
            offsets += own.pop(f"{last}.bias")
        found |= {f"members.{place}.{name}": tensor for name, tensor in own.items()}
    return found | {"head.weight": torch.cat(slopes, dim=1), "head.bias": offsets}


def last_layer(weights: dict[str, Tensor]) -> str:
    layers = [name.removesuffix(".weight") for name in weights if name.endswith(".weight")]
    return max((one for one in layers if not one.startswith(BODY)), key=lambda one: int(one.split(".")[0]))


def _attention(inside: str) -> dict[str, str]:
    return {
        "attention.q_proj": f"attention.{inside}.query",
        "attention.k_proj": f"attention.{inside}.key",
        "attention.v_proj": f"attention.{inside}.value",
        "attention.o_proj": "attention.output.dense",
    }


MLP = {"mlp.fc1": "intermediate.dense", "mlp.fc2": "output.dense"}
VIT = {"body.layers": "body.encoder.layer"} | _attention("attention") | MLP
DINOV2 = _attention("attention") | {"mlp.down_proj": "mlp.weights_out"}
# For each `model_type`, these patterns are replaced in turn. None of them matches a checkpoint's name.
RENAMINGS = {
    **dict.fromkeys(("deit", "ijepa", "vit", "vit_mae", "vit_msn"), VIT),
    **dict.fromkeys(("dinov2", "dinov2_with_registers"), DINOV2),
    "dinov3_convnext": {"body.model": "body"},
    "dinov3_vit": {"body.model": "body"},
    "beit": VIT
    | {
        r"(\d).relative_position_bias": r"\1.attention.attention.relative_position_bias",
        "shared_position_bias": "encoder.relative_position_bias",
    },
    "swin": _attention("self") | MLP | {r"attention.relative_position_bias\.": "attention.self."},
    "segformer": _attention("self")
    | {
        r"stages.(\d+).blocks": r"encoder.block.\1",
        r"stages.(\d+).(patch_embeddings|layer_norm)": r"encoder.\2.\1",
        "sequence_reduction.sequence_reduction": "self.sr",
        "sequence_reduction": "self",
        "layernorm_before": "layer_norm_1",
        "layernorm_after": "layer_norm_2",
        "mlp.fc": "mlp.dense",
    },
}


def with_lasting_names(weights: dict[str, Tensor], blueprint: dict[str, Any] | None) -> dict[str, Tensor]:
    kind = (blueprint or {}).get("config", {}).get("model_type")
    renamings, renamed = RENAMINGS.get(kind, {}), {}
    for name, tensor in weights.items():
        for inner, lasting in renamings.items():
            name = re.sub(inner, lasting, name)
        renamed[name] = tensor
    if renamings is DINOV2:
        # A checkpoint of the largest DINOv2 holds these two layers as one.
        for gate in [name for name in renamed if "gate_proj" in name]:
            halves = [renamed.pop(gate), renamed.pop(gate.replace("gate_proj", "up_proj"))]
            renamed[gate.replace("gate_proj", "weights_in")] = torch.cat(halves)
    return renamed
