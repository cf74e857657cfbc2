"""Copies of one network as a single wider one, so that one step trains them all.

The copies lie side by side along the channels, and never mix. Layers without weights need no change.
"""

import torch
from torch import Tensor, nn

from .scratch import Dropout


class Linears(nn.Module):
    def __init__(self, layer: nn.Linear, copies: int):
        super().__init__()
        self.weight = nn.Parameter(layer.weight.detach().T.repeat(copies, 1, 1))
        self.bias = None if layer.bias is None else nn.Parameter(layer.bias.detach().repeat(copies, 1, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        apart = inputs.view(len(inputs), len(self.weight), -1).transpose(0, 1)
        outputs = apart.bmm(self.weight) if self.bias is None else self.bias.baddbmm(apart, self.weight)
        return outputs.transpose(0, 1).flatten(1)


def stack(network: nn.Sequential, copies: int) -> nn.Sequential:
    """All copies start from `network`'s weights."""
    return nn.Sequential(*(_widened(layer, copies) for layer in network))


def _widened(layer: nn.Module, copies: int) -> nn.Module:
    wide: nn.Module
    match layer:
        case nn.Linear():
            return Linears(layer, copies)
        case Dropout():
            return Dropout(layer.p, copies)
        case nn.Conv2d():
            sizes = (layer.in_channels * copies, layer.out_channels * copies, layer.kernel_size)
            # On "meta", it draws no weights from the global generator, which another thread may hold.
            wide = nn.Conv2d(*sizes, layer.stride, layer.padding, groups=copies, bias=False, device="meta")  # type: ignore[arg-type]
        case nn.BatchNorm1d() | nn.BatchNorm2d():
            wide = type(layer)(layer.num_features * copies)
        case _:
            assert not layer.state_dict(), f"Cannot stack {layer}."
            return layer
    state = {
        name: torch.cat([one] * copies) if one.ndim else one.clone()
        for name, one in layer.state_dict().items()
    }
    wide.load_state_dict(state, assign=True)
    return wide
