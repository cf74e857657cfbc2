"""The network that a plan trains."""

from torch import nn

from . import backbones
from .backbone import head
from .plan import Plan
from .scratch import from_scratch


def build(plan: Plan, channels: int, outputs: int) -> nn.Sequential:
    """All weights are fresh, apart from those of a pretrained backbone."""
    if not plan.backbone:
        return from_scratch(plan.network, channels, plan.side, outputs, plan.hidden, plan.experts)
    backbone = backbones.load(plan.backbone, plan.side)
    return nn.Sequential(backbone, head(backbone.width, outputs, plan.experts))
