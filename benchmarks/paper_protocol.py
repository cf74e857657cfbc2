"""Selection as the paper runs it: Pillow for each image, a DataLoader, and two evaluation passes an epoch."""

import time
from os import cpu_count
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from sda_lab.core.data.images import ImageSet
from sda_lab.core.data.mnist import ANGLES, digits, rotated_mnist
from sda_lab.core.data.splits import split

EPOCHS, SEEDS, BATCH_SIZE = 50, 5, 100
DOMAINS = ("30", "60", "90")
BILINEAR = transforms.InterpolationMode.BILINEAR
CANDIDATES = {
    "none": torch.nn.Identity(),
    "brightness": transforms.ColorJitter(brightness=1),
    "contrast": transforms.ColorJitter(contrast=10),
    "saturation": transforms.ColorJitter(saturation=10),
    "hue": transforms.ColorJitter(hue=0.5),
    "rotation": transforms.RandomAffine((0, 359), interpolation=BILINEAR),
    "translate": transforms.RandomAffine(0, translate=(0.2, 0.2), interpolation=BILINEAR),
    "scale": transforms.RandomAffine(0, scale=(0.8, 1.2), interpolation=BILINEAR),
    "shear": transforms.RandomAffine(0, shear=(-10, 10, -10, 10), interpolation=BILINEAR),
    "vflip": transforms.RandomVerticalFlip(),
    "hflip": transforms.RandomHorizontalFlip(),
}


class PillowDigits(Dataset):
    """As in the authors' loader, a digit is turned to its domain's angle each time it is read."""

    def __init__(self, images: ImageSet, transform: torch.nn.Module):
        self.images = [Image.fromarray(digit) for digit in digits("train")[0][images.groups]]
        self.domains, self.transform = images.domains.tolist(), transform

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        domain = self.domains[index]
        image = self.transform(transforms.functional.rotate(self.images[index], ANGLES[domain]))
        return transforms.functional.to_tensor(image), domain


class Epochs(NamedTuple):
    """Seconds for one epoch under each of the candidates, in all."""

    training: float
    validation: float
    # The authors also score the training images after every epoch.
    scoring_training_images: float

    @property
    def whole_selection(self) -> float:
        return sum(self) * EPOCHS * SEEDS


def parts() -> tuple[ImageSet, ImageSet]:
    return split(rotated_mnist(0).training_images(DOMAINS), 0.2, np.random.default_rng(0))


def epochs(device: str = "cpu") -> Epochs:
    """Each is timed after one to warm up. Beside a GPU, the cores are free to load images."""
    workers = 0 if device == "cpu" else min(cpu_count() or 1, 8)
    options = {"batch_size": BATCH_SIZE, "num_workers": workers, "persistent_workers": bool(workers)}
    train, validation = parts()
    network = authors_network().to(device)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    validation_loader = DataLoader(PillowDigits(validation, CANDIDATES["none"]), **options)

    def learn(loader: DataLoader) -> float:
        began = time.perf_counter()
        network.train()
        for images, domains in loader:
            optimiser.zero_grad()
            (loss := nn.functional.cross_entropy(network(images.to(device)), domains.to(device))).backward()
            optimiser.step()
        loss.item()  # waits for a GPU
        return time.perf_counter() - began

    @torch.no_grad()
    def score(loader: DataLoader) -> float:
        began = time.perf_counter()
        network.eval()
        sum(int((network(images.to(device)).argmax(1).cpu() == domains).sum()) for images, domains in loader)
        return time.perf_counter() - began

    seconds = []
    for transform in CANDIDATES.values():
        loader = DataLoader(PillowDigits(train, transform), shuffle=True, **options)
        if workers or not seconds:
            learn(loader)
            score(validation_loader)
        seconds.append((learn(loader), score(validation_loader), score(loader)))
    return Epochs(*np.sum(seconds, axis=0).tolist())


def authors_network() -> nn.Sequential:
    def block(inputs: int, outputs: int) -> list[nn.Module]:
        return [
            nn.Conv2d(inputs, outputs, 5, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.MaxPool2d(2),
        ]

    head = [nn.Flatten(), nn.Linear(1024, 128), nn.Dropout(0.5), nn.ReLU(), nn.Linear(128, len(ANGLES))]
    return nn.Sequential(*block(1, 32), *block(32, 64), *head)
