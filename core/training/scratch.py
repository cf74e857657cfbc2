"""The networks that start from random weights. Each takes (N, C, side, side) floats in 0..1.

Downloaded models carry this file's source, after that of `backbone`.
"""

import torch
from torch import Tensor, nn

from .backbone import Experts


class Halve(nn.Module):
    """This equals AvgPool2d(2) on even sides, and is several times faster on a CPU when channels are few."""

    def forward(self, images: Tensor) -> Tensor:
        rows = images[:, :, ::2] + images[:, :, 1::2]
        return (rows[..., ::2] + rows[..., 1::2]).mul_(0.25)


class Dropout(nn.Dropout):
    """This dropout has a generator of its own, so that networks can train side by side.

    All copies of a stack drop the same units, so that none depends on how many others there are.
    """

    def __init__(self, share: float, copies: int = 1):
        super().__init__(share)
        self.copies = copies
        self.generator: torch.Generator | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        chances = torch.rand(
            len(inputs), inputs.shape[1] // self.copies, generator=self.generator, device=inputs.device
        )
        return inputs * ((chances >= self.p).to(inputs.dtype) / (1 - self.p)).repeat(1, self.copies)


def _convolution(inputs: int, outputs: int, size: int, stride: int, padding: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def _pooled_convolution(inputs: int, outputs: int) -> list[nn.Module]:
    """Pooling before the ReLU gives the same values as after it, and leaves it a quarter of the work."""
    *before, relu = _convolution(inputs, outputs, 5, 1, 0)
    return [*before, nn.MaxPool2d(2), relu]


def mlp(channels: int, side: int, outputs: int) -> nn.Sequential:
    """A probe on half-size images. It ranks augmentations much as a CNN does, in a fraction of the time."""
    inputs = channels * (side // 2) ** 2
    return nn.Sequential(Halve(), nn.Flatten(), nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))


def strided_cnn(channels: int, side: int, outputs: int, stages: list[tuple[int, int]]) -> nn.Sequential:
    """`stages` is each convolution's (width, stride)."""
    layers: list[nn.Module] = []
    for width, stride in stages:
        size = 3 if layers else 5
        layers += _convolution(channels, width, size, stride, size // 2)
        channels, side = width, -(-side // stride)
    hidden = [nn.Linear(channels * side * side, 128, bias=False), nn.BatchNorm1d(128), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Flatten(), *hidden, nn.Linear(128, outputs))


def pooled_cnn(channels: int, outputs: int, width: int) -> nn.Sequential:
    """For a few hundred images. It asks whether a feature shows anywhere, so it has few weights to learn."""
    layers: list[nn.Module] = []
    for place, size in enumerate((width // 4, width // 2, width)):
        # The first layer is not padded, because a frame of black would be its strongest feature.
        convolution, *rest = _convolution(channels, size, 3, 1, 1 if place else 0)
        layers += [convolution, *([nn.MaxPool2d(2)] if size < width else []), *rest]
        channels = size
    # Filters that start without a mean see edges first, and not the colour of a site's background.
    first = next(layers[0].parameters()).data
    first -= first.mean(dim=(2, 3), keepdim=True)
    last = nn.Linear(width, outputs)
    nn.init.zeros_(last.weight)
    return nn.Sequential(
        *layers, nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.BatchNorm1d(width, affine=False), last
    )


def lenet(channels: int, side: int, outputs: int) -> nn.Sequential:
    """The authors' network for Rotated MNIST."""
    final_side = ((side - 4) // 2 - 4) // 2
    return nn.Sequential(
        *_pooled_convolution(channels, 32),
        *_pooled_convolution(32, 64),
        nn.Flatten(),
        nn.Linear(64 * final_side**2, 128),
        Dropout(0.5),
        nn.ReLU(),
        nn.Linear(128, outputs),
    )


def wide_mlp(channels: int, side: int, outputs: int, width: int) -> nn.Sequential:
    """The network of Arjovsky et al. (2019) for Colored MNIST, which the authors use too."""
    first, second, last = (
        nn.Linear(channels * side * side, width),
        nn.Linear(width, width),
        nn.Linear(width, outputs),
    )
    for layer in (first, second, last):
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(nn.Flatten(), first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True), last)


def from_scratch(
    name: str, channels: int, side: int, outputs: int, hidden: int, experts: int
) -> nn.Sequential:
    builders = {
        "mlp": lambda: mlp(channels, side, outputs),
        "cnn": lambda: strided_cnn(channels, side, outputs, [(16, 2), (32, 2), (64, 2)]),
        "wide-cnn": lambda: strided_cnn(channels, side, outputs, [(32, 2), (64, 2), (64, 1), (128, 2)]),
        "pooled-cnn": lambda: pooled_cnn(channels, outputs, hidden),
        "wide-mlp": lambda: wide_mlp(channels, side, outputs, hidden),
        "lenet": lambda: lenet(channels, side, outputs),
    }
    network = builders[name]()
    if experts:
        network[-1] = Experts(network[-1].get_parameter("weight").shape[1], outputs, experts)
    return network
