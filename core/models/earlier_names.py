"""Gives the weights in a model's file of version 1 or 2 the names that transformers' checkpoints have.

Those files hold the names that layers had inside whichever transformers wrote them. That library goes on
reading its checkpoints' names, but not such inner ones. No later file holds them, so this table is complete.
"""

import re
from typing import Any

import torch
from torch import Tensor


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
