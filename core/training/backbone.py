"""A pretrained network with the normalisation that it expects.

Downloaded models carry this file's source, so it must import nothing from SDA Lab.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

# In a network on a backbone, the names of the pretrained weights begin with this.
BODY = "0.body."


def fitting_side(blueprint: dict[str, Any], side: int) -> int:
    """A network takes either one size only, or whole patches: it would never see what is left over."""
    return blueprint.get("side", side + -side % blueprint.get("stride", 1))


class Backbone(nn.Module):
    """`blueprint` is plain data from which `skeleton` builds the same network, without its weights."""

    mean: Tensor
    std: Tensor

    def __init__(self, body: nn.Module, blueprint: dict[str, Any], side: int):
        super().__init__()
        self.body, self.blueprint, self.side = body, blueprint, fitting_side(blueprint, side)
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(blueprint[name], dtype=torch.float32).view(1, -1, 1, 1))
        with torch.no_grad():
            self.width = int(self.eval()(torch.zeros(1, 3, side, side)).shape[1])
        # LeViT and its kin have now cached their attention biases, and would ignore weights that are loaded
        # later. Switching to training clears that cache.
        self.train().eval()

    def forward(self, images: Tensor) -> Tensor:
        # Shrinking to less than half in one step would skip rows. A blueprint without a stride belongs to a
        # model that was trained that way.
        while "stride" in self.blueprint and images.shape[2] > 2 * self.side:
            images = interpolate(images, size=(images.shape[2] + 1) // 2, mode="bilinear")
        if images.shape[2] != self.side:
            images = interpolate(images, size=self.side, mode="bilinear")
        images = (images - self.mean) / self.std
        if self.blueprint.get("is_bgr"):
            images = images.flip(1)
        images = images.contiguous(memory_format=torch.channels_last)
        if self.blueprint["library"] != "transformers":
            features = self.body(images)
            # A network that is cut short gives a list of maps. Their maxima keep what shows in one small
            # place.
            if isinstance(features, list):
                pooled = [part for one in features for part in (one.mean(dim=(2, 3)), one.amax(dim=(2, 3)))]
                return torch.cat(pooled, dim=1)
            return features
        call = dict(self.blueprint["call"])
        if patch := self.blueprint.get("patch"):
            # A masked autoencoder sorts its patches by noise, so a rising one leaves them in their order.
            places = torch.arange((self.side // patch) ** 2, device=images.device)
            call["noise"] = places.float().expand(images.shape[0], -1)
        output = self.body(pixel_values=images, **call)
        match self.blueprint.get("pooling"):
            case "own":
                return output.pooler_output.flatten(1)
            case "class-token-and-patches":
                return torch.cat([output[0][:, 0], output[0][:, 1:].mean(dim=1)], dim=1)
            case "tokens":
                return output[0].mean(dim=1)
        # A convolutional network gives a map to average, and a transformer gives its class token first.
        return output[0].mean(dim=(2, 3)) if output[0].ndim == 4 else output[0][:, 0]


class Experts(nn.Module):
    """A linear classifier for each training domain. They are mixed partly evenly, and partly by `gate`."""

    evenness: Tensor

    def __init__(self, in_features: int, out_features: int, count: int):
        super().__init__()
        self.sizes = (in_features, out_features, count)
        self.gate, self.classifiers = (
            nn.Linear(in_features, count),
            nn.Linear(in_features, count * out_features),
        )
        nn.init.zeros_(self.classifiers.weight)
        nn.init.zeros_(self.classifiers.bias)
        self.register_buffer("evenness", torch.zeros(()))

    def forward(self, features: Tensor) -> Tensor:
        count = self.sizes[2]
        shares = (1 - self.evenness) * self.gate(features).softmax(dim=1) + self.evenness / count
        return (shares[..., None] * self.classifiers(features).unflatten(1, (count, -1))).sum(dim=1)


def head(features: int, outputs: int, experts: int = 0) -> nn.Sequential:
    """Normalising each image's features lets one learning rate suit every backbone."""
    norm = nn.LayerNorm(features, elementwise_affine=False)
    if experts:
        return nn.Sequential(norm, Experts(features, outputs, experts))
    linear = nn.Linear(features, outputs)
    nn.init.zeros_(linear.weight)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(norm, linear)


def skeleton(blueprint: dict[str, Any], side: int) -> Backbone:
    match blueprint["library"]:
        case "torchvision":
            from torchvision.models import alexnet

            body = alexnet()
            body.classifier[-1] = nn.Identity()
        case "timm":
            import timm

            body = timm.create_model(blueprint["architecture"], **blueprint["arguments"])
        case _:
            from transformers import AutoConfig, AutoModel

            config = AutoConfig.for_model(**blueprint["config"])
            body = AutoModel.from_config(config, **blueprint.get("arguments", {}))
    return Backbone(body, blueprint, side)


def load_weights(network: nn.Sequential, weights: dict[str, Tensor]) -> None:
    """A transformers model's weights are named as in its checkpoints.

    Its layers have other names from one version of the library to the next, and only the library's own loader
    knows which is which.
    """
    backbone = network[0]
    if isinstance(backbone, Backbone) and backbone.blueprint["library"] == "transformers":
        from transformers import logging

        logging.disable_progress_bar()
        body: Any = backbone.body
        loaded, report = type(body).from_pretrained(
            None,
            config=body.config,
            state_dict={name.removeprefix(BODY): weights[name] for name in weights if name.startswith(BODY)},
            dtype=torch.float32,
            output_loading_info=True,
            **backbone.blueprint.get("arguments", {}),
        )
        if report["missing_keys"]:
            raise ValueError(f"The weights lack {min(report['missing_keys'])}.")
        rest = {name: tensor for name, tensor in weights.items() if not name.startswith(BODY)}
        weights = rest | loaded.state_dict(prefix=BODY)
    network.load_state_dict(weights)
