"""Selection as the paper runs it: Pillow for each image, a DataLoader, and two evaluation passes an epoch."""

import time

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from sda_lab.core.data.images import ImageSet
from sda_lab.core.data.mnist import ANGLES, digits, rotated_mnist
from sda_lab.core.data.splits import split
from sda_lab.core.training.networks import lenet

EPOCHS, SEEDS, BATCH_SIZE = 50, 5, 100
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


def epoch_seconds() -> dict[str, float]:
    """One epoch under each candidate, after one to warm up."""
    train, validation = split(
        rotated_mnist(0).training_images(["30", "60", "90"]), 0.2, np.random.default_rng(0)
    )
    network = lenet(1, 28, len(ANGLES))
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    validation_loader = DataLoader(PillowDigits(validation, CANDIDATES["none"]), BATCH_SIZE)
    seconds = {}
    for name in ["none", *CANDIDATES]:
        train_loader = DataLoader(PillowDigits(train, CANDIDATES[name]), BATCH_SIZE, shuffle=True)
        began = time.perf_counter()
        network.train()
        for images, domains in train_loader:
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(images), domains).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            for loader in (train_loader, validation_loader):
                sum(int((network(images).argmax(1) == domains).sum()) for images, domains in loader)
        seconds[name] = time.perf_counter() - began
    return seconds


def whole_selection_seconds() -> float:
    return sum(epoch_seconds().values()) * EPOCHS * SEEDS
