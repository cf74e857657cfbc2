"""What torchvision has no ready-made transform for, written for one image with torchvision alone.

`export` copies the classes that a recipe needs into the code that users take away, so nothing here may
import from SDA Lab.
"""

import math
from typing import Any

import torch
from torchvision.transforms import v2


class Ranged(v2.Transform):
    """Draws its strength uniformly from low to high, anew for each image."""

    def __init__(self, low: float = 0, high: float = 0):
        super().__init__()
        self.low, self.high = low, high

    def draw(self) -> float:
        return self.low + (self.high - self.low) * torch.rand(()).item()


class Gamma(Ranged):
    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        return v2.functional.adjust_gamma(image, self.draw())


class Blur(Ranged):
    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        side = min(image.shape[-2:])
        sigma = max(self.draw() * side / 100, 1e-3)
        radius = min(math.ceil(4 * sigma), side - 1)
        return v2.functional.gaussian_blur(image, 2 * radius + 1, sigma)


class Noise(Ranged):
    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        return v2.functional.gaussian_noise(image, sigma=self.draw())


class Cutout(Ranged):
    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        share = math.sqrt(self.draw())
        height, width = (round(share * size) for size in image.shape[-2:])
        top = int(torch.randint(image.shape[-2] - height + 1, ()))
        left = int(torch.randint(image.shape[-1] - width + 1, ()))
        return v2.functional.erase(image, top, left, height, width, torch.zeros(()))


class Stain(Ranged):
    """Jitters the amounts of haematoxylin, eosin and DAB (Tellez et al. 2019)."""

    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        if len(image) == 1:
            return image
        dyes = image.new_tensor([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
        gains, offsets = image.new_tensor([self.draw() for _ in range(6)]).split(3)
        amounts = -(image.movedim(0, -1) + 1 / 255).log() @ dyes.inverse()
        light = (-(amounts * (1 + gains) + offsets) @ dyes).exp() - 1 / 255
        return light.movedim(-1, 0).clamp(0, 1)


class RandomConvolution(Ranged):
    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        channels = len(image)
        filters = torch.randn(channels, channels, 3, 3).to(image) / math.sqrt(9 * channels)
        padded = v2.functional.pad(image - 0.5, 1, padding_mode="edge")
        return image.lerp(torch.nn.functional.conv2d(padded, filters) + 0.5, self.draw()).clamp(0, 1)


class Fourier(Ranged):
    """Scales each channel's amplitudes by a random gain per octave, and leaves the phases alone."""

    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        down, across = (torch.fft.fftfreq(size, 1 / size) for size in image.shape[-2:])
        octave = (1 + down[:, None].hypot(across)).log2().clamp(max=5)
        log_gains = self.draw() * torch.randn(len(image), 6)
        gains = (
            log_gains[:, octave.floor().long()].lerp(log_gains[:, octave.ceil().long()], octave.frac()).exp()
        )
        return torch.fft.ifft2(torch.fft.fft2(image) * gains.to(image)).real.clamp(0, 1)


class Warp(v2.Transform):
    """Geometric steps as (name, low, high, probability), combined so that the image is resampled once."""

    def __init__(self, *steps: tuple[str, float, float, float]):
        super().__init__()
        self.steps = steps

    def transform(self, image: torch.Tensor, params: Any) -> torch.Tensor:
        height, width = image.shape[-2:]
        to_corner = torch.tensor([[1, 0, width / 2], [0, 1, height / 2], [0, 0, 1]])
        matrix = to_corner
        for name, low, high, probability in self.steps:
            if torch.rand(()) < probability:
                first, second = (low + (high - low) * torch.rand(2)).tolist()
                matrix = matrix @ torch.tensor([*self.rows(name, first, second, width, height), [0.0, 0, 1]])
        coefficients = (matrix @ to_corner.inverse()).flatten()[:8].tolist()
        return v2.functional.perspective(image, None, None, coefficients=coefficients)

    @staticmethod
    def rows(name: str, first: float, second: float, width: int, height: int) -> list[list[float]]:
        """Where in the input an output pixel is read from, measured from the centre."""
        if name in ("rotation", "quarter-turn"):
            angle = math.radians(first if name == "rotation" else 90 * int(torch.randint(4, ())))
            return [[math.cos(angle), math.sin(angle), 0], [-math.sin(angle), math.cos(angle), 0]]
        if name == "translate":
            return [[1, 0, -round(first * width)], [0, 1, -round(second * height)]]
        if name == "scale":
            return [[1 / first, 0, 0], [0, 1 / first, 0]]
        if name == "shear":
            along_x, along_y = math.tan(math.radians(first)), math.tan(math.radians(second))
            return [[1 + along_x * along_y, along_x, 0], [along_y, 1, 0]]
        if name == "crop":
            zoom = math.sqrt(first)
            right, down = ((torch.rand(2) - 0.5) * (1 - zoom)).tolist()
            return [[zoom, 0, right * (width - 1)], [0, zoom, down * (height - 1)]]
        return [[-1 if name == "hflip" else 1, 0, 0], [0, -1 if name == "vflip" else 1, 0]]
