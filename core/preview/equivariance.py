"""The paper's Figure 3 in pictures: intervene and then render, beside render and then augment."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from ..augment.apply import apply, draw
from ..augment.recipe import Recipe, Step
from ..causal.graph import Look
from ..data.images import Pixels
from ..data.mnist import digits
from ..data.worlds import generate
from ..data.worlds.looks import LOOKS, amount, render
from .pictures import as_floats, as_pixels

# At its PLAIN value a look leaves a digit as it is, and at its CHANGED value it plainly does not.
PLAIN: dict[Look, float] = {"size": 0.4722, "exposure": 1.0266, "blur": -1, "noise": -1}
CHANGED: dict[Look, float] = {"size": -1, "exposure": -0.5, "rotation": 1.2}


@dataclass(frozen=True)
class Square:
    original: Pixels
    intervened: Pixels
    augmented: Pixels
    setting: str

    @property
    def difference(self) -> Pixels:
        return np.abs(self.intervened.astype(int) - self.augmented).astype(np.uint8)

    @property
    def mismatch(self) -> float:
        """The difference between the two ways round, as a share of the change that the intervention makes."""
        return float(self.difference.mean() / np.abs(self.intervened.astype(int) - self.original).mean())


def square(look: Look, augmentation: str, digit: int) -> Square:
    """The augmentation is given the setting that comes closest to the intervention."""
    images, labels = digits("train")
    picture = generate.canvas(images[labels == digit][0], ["hue"])
    before, after = PLAIN.get(look, 0), CHANGED.get(look, 1)
    original, intervened = (
        generate.as_pixels(render(picture, {look: value}, np.random.default_rng(0)))
        for value in (before, after)
    )
    step = Step.checked(name=augmentation, probability=1)
    strength = step.augmentation.strength
    # Settings near neutral are left out, because doing nothing would beat any wrong augmentation.
    shares = [share for share in np.linspace(-1, 1, 41) if abs(share) > 0.15]
    settings = [*map(strength.at, shares)] if strength else [0]
    if augmentation == LOOKS[look].undone_by:
        settings = [amount(look, after)]
    copies = as_floats(original[None]).repeat(len(settings), 1, 1, 1)
    (drawn,) = draw(Recipe(steps=(step,)), copies.shape, torch.Generator().manual_seed(0))
    values = torch.tensor(settings, dtype=torch.float32)[:, None].expand_as(drawn.values)
    drawn = replace(drawn, values=values)
    # Both ways round get the same grain, as a counterfactual keeps the same noise.
    if look == augmentation == "noise":
        grain = np.random.default_rng(0).standard_normal(np.asarray(picture).shape)
        drawn = replace(drawn, extra=torch.tensor(grain, dtype=torch.float32).permute(2, 0, 1)[None])
    results = as_pixels(apply(copies, [drawn]))
    best = int(np.abs(results.astype(int) - intervened).mean(axis=(1, 2, 3)).argmin())
    return Square(original, intervened, results[best], drawn.describe(best))
