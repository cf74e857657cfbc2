"""MixStyle (Zhou et al. 2021): early layers' channel means and spreads are blended with another image's."""

from contextlib import ExitStack
from functools import cached_property

import torch
from torch import Tensor, nn

from ...errors import LabError
from ..algorithm import Algorithm, Batch

# As in the authors' code, each of the first LAYERS mixes styles in the share CHANCE of the steps.
LAYERS, CHANCE = 2, 0.5


def mixed(maps: Tensor, share: float) -> Tensor:
    """Each image's maps go `share` of the way to the style of the image before it, which is a random one."""
    variance, mean = torch.var_mean(maps.detach(), dim=(2, 3), keepdim=True)
    spread = (variance + 1e-6).sqrt()
    return (maps - mean) / spread * spread.lerp(spread.roll(1, 0), share) + mean.lerp(mean.roll(1, 0), share)


class MixStyle(Algorithm, name="mixstyle"):
    """The weight is the parameter of the Beta distribution from which each blend's share is drawn."""

    @cached_property
    def _early_layers(self) -> list[nn.Module]:
        """The first stages that timm lists, or else the first activations, or a transformer's patches."""
        modules = list(self.context.network.modules())
        convolutions = [one for one in modules if isinstance(one, nn.Conv2d)]
        if not convolutions:
            raise LabError("MixStyle needs convolutions. Choose a larger picture size, or another effort.")
        if len(convolutions) == 1:
            return [*convolutions]
        for body in modules:
            if stages := getattr(body, "feature_info", None):
                names = dict(body.named_modules())
                return [names[one["module"]] for one in [*stages][:LAYERS] if one["module"] in names]
        return [*([one for one in modules if isinstance(one, nn.ReLU)][:LAYERS] or convolutions[:1])]

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        # The hooks last for this step alone, so that nothing is mixed in use.
        with ExitStack() as hooks:
            for layer in self._early_layers:
                if self.rng.random() < CHANCE:
                    hooks.enter_context(layer.register_forward_hook(self._mix))
            return super().loss(batch, share_done)

    def _mix(self, layer: nn.Module, inputs: object, maps: Tensor) -> Tensor:
        return mixed(maps, float(self.rng.beta(self.weight, self.weight))) if maps.ndim == 4 else maps
