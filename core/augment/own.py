"""A user's own transform as a step of a recipe. It lives in this process, and only its name is stored."""

import hashlib
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from ..errors import LabError
from .catalogue import OWN_AT_HAND
from .fingerprint import fingerprint
from .global_generators import seeded_map
from .kernel import KERNELS, Kernel
from .one_image import as_array, as_floats, as_pillow, shaped_like
from .recipe import Recipe

# A transform is given the first of these that it can take.
FORMS: dict[str, Callable[[Tensor], Any]] = {
    "a tensor": torch.clone,
    "a Pillow image": as_pillow,
    "a NumPy array": as_array,
}
# A transform is tried on this many made-up images before it is used.
TRIES = 16
# Noise or a gain may go past black and white. Values that lie beyond these come of normalising.
DARKEST, BRIGHTEST = -0.6, 2.5
MAX_TITLE = 40


@dataclass(frozen=True)
class Own:
    """`side` and `channels` are those of the data set, whose images the transform was written for."""

    transform: Callable[[Any], Any]
    title: str
    form: str
    side: int
    channels: int
    # This is a digest of the transform's first results, or None if the seeds do not settle those.
    behaviour: bytes | None = None

    def apply(self, images: Tensor, _values: Tensor, seeds: Tensor) -> Tensor:
        return torch.cat(seeded_map(self._changed, images.cpu(), seeds.tolist())).to(images)

    def _changed(self, image: Tensor) -> Tensor:
        # Models see smaller copies. These are enlarged, so that a size in pixels keeps about its meaning.
        times = max(round(self.side / min(image.shape[1:])), 1)
        if times > 1:
            image = image.repeat_interleave(times, 1).repeat_interleave(times, 2)
        try:
            return avg_pool2d(self.answer(image).clamp(0, 1), times)
        except Exception as error:  # A user's code may raise anything.
            size = " × ".join(map(str, image.shape))
            raise LabError(
                f"Your transform “{self.title}” failed on an image of {size}: {_said(error)}"
            ) from error

    def answer(self, image: Tensor) -> Tensor:
        """The transform's result as a batch of one, in the shape of `image`."""
        given = FORMS[self.form](image)
        with torch.no_grad():
            result = self.transform(given)
        # NumPy's functions take a tensor without complaint, and mistake its channels for rows.
        if isinstance(given, Tensor) and not isinstance(result, Tensor):
            raise LabError(f"It gave {type(result).__name__}, and not a tensor.")
        if (floats := as_floats(result).cpu()).ndim != 3:
            raise LabError("It gave several images for one.")
        if not floats.isfinite().all():
            raise LabError("It gave values that are not numbers.")
        return shaped_like(floats[None], image.shape)

    def tried(self) -> Tensor:
        """What the transform makes of made-up images, which are the same each time."""
        generator = torch.Generator().manual_seed(0)
        coarse = torch.rand(TRIES, self.channels, 8, 8, generator=generator)
        # Blocks have edges, which a blur changes, and they span all brightnesses.
        images = torch.nn.functional.interpolate(coarse, self.side)
        return torch.cat(seeded_map(self.answer, images, range(TRIES)))


ADOPTED: dict[str, Own] = {}


def title_of(transform: object) -> str:
    inner = getattr(transform, "func", transform)
    name = getattr(inner, "__name__", type(inner).__name__).replace("<lambda>", "function")
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)


def slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.lower())[:MAX_TITLE].strip("-") or "transform"


def adopt(transform: Callable[[Any], Any], title: str, side: int, channels: int) -> str:
    """Makes a step of a transform, and gives a name that changes with its code, settings or results."""
    if isinstance(transform, type):
        raise LabError(
            f"{transform.__name__} is a class. Give a transform that it makes: {transform.__name__}(…)."
        )
    code = fingerprint(transform)
    own, answers = _in_its_form(transform, title, side, channels)
    _check_range(title, answers)
    behaviour = _digest(answers)
    name = f"own-{slug(title)}-{hashlib.sha256(code + behaviour).hexdigest()[:12]}"
    if not (is_repeatable := behaviour == _digest(own.tried())):
        warnings.warn(
            f"Your transform “{title}” does not follow the global generators of torch, NumPy and random, so "
            "one seed will not give one result.",
            stacklevel=2,
        )
    register(name, replace(own, behaviour=behaviour if is_repeatable else None))
    return name


def register(name: str, own: Own) -> None:
    KERNELS[name], ADOPTED[name] = Kernel(own.apply, values=0, extra=_draw_seeds), own
    OWN_AT_HAND.add(name)


def check_unchanged(recipe: Recipe) -> None:
    """A recipe's text may name a transform that the user has since changed in place."""
    for step in recipe.own_steps:
        own = ADOPTED[step.name]
        try:
            is_same = own.behaviour is None or own.behaviour == _digest(own.tried())
        except Exception:  # The transform did not fail when it was adopted, so it has changed.
            is_same = False
        if not is_same:
            raise LabError(
                f"“{step.augmentation.title}” has changed since {step.name} was tried. Give the transform "
                "itself, to try it as it is now."
            )


def _draw_seeds(shape: torch.Size, generator: torch.Generator) -> Tensor:
    return torch.randint(2**31, shape[:1], generator=generator)


def _in_its_form(transform: Callable[[Any], Any], title: str, side: int, channels: int) -> tuple[Own, Tensor]:
    failures = []
    for form in FORMS:
        own = Own(transform, title, form, side, channels)
        try:
            return own, own.tried()
        except Exception as error:  # A user's code may raise anything.
            failures.append(f"Given {form}: {_said(error)}")
    raise LabError(
        f"Your transform “{title}” must take one image and give one. It was tried on {channels} × {side} × "
        f"{side} values. {' '.join(failures)}"
    )


def _check_range(title: str, answers: Tensor) -> None:
    is_beyond = ((answers < DARKEST) | (answers > BRIGHTEST)).flatten(1).float().mean(dim=1) > 0.02
    if is_beyond.sum() > TRIES / 2:
        raise LabError(
            f"Your transform “{title}” gives values from {answers.min():.3g} to {answers.max():.3g}, and "
            "floats must lie from 0 to 1. Leave out any Normalize, since each model normalises for itself."
        )


def _digest(answers: Tensor) -> bytes:
    # Rounding hides the last bits, which depend on the number of threads.
    levels = answers.mul(255).round().int().numpy()
    return hashlib.sha256(levels.tobytes() + ascii(answers.shape).encode()).digest()


def _said(error: Exception) -> str:
    text = str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:200].rstrip(".") + "."
