"""A recipe as Albumentations code, if that library has all of its steps."""

import math
from collections.abc import Callable

from ..errors import LabError
from ..words import listing
from .apply import stages
from .export import check_exportable
from .recipe import Recipe, Step

USUAL_SIDE = 224
# Albumentations divides by a blur's radius, and takes a hole's side for pixels once it reaches 1.
LEAST_RADIUS, LARGEST_HOLE = 0.001, 0.999


def _pair(low: float, high: float) -> str:
    return f"({round(low, 6) + 0:g}, {round(high, 6) + 0:g})"


def _jitter(name: str) -> Callable[[float, float], str]:
    """ColorJitter changes all four unless it is told not to."""
    still = {"brightness": "(1, 1)", "contrast": "(1, 1)", "saturation": "(1, 1)", "hue": "(0, 0)"}
    return lambda *span: (
        "ColorJitter(" + ", ".join(f"{key}={to}" for key, to in (still | {name: _pair(*span)}).items())
    )


def _shear(low: float, high: float) -> str:
    """One Affine would shear both axes at once, where training shears one after the other."""
    span = _pair(low, high)
    axes = (f'{{"x": {span}, "y": (0, 0)}}', f'{{"x": (0, 0), "y": {span}}}')
    return "Sequential([\n" + "".join(f"        A.Affine(shear={axis}, p=1),\n" for axis in axes) + "    ]"


def _blur(*span: float) -> str:
    low, high = (f"{round(max(end / 100, LEAST_RADIUS / 100), 8):g} * SIDE" for end in span)
    return f"GaussianBlur(sigma_limit=({low}, {high})"


def _cutout(*span: float) -> str:
    sides = _pair(*(min(math.sqrt(end), LARGEST_HOLE) for end in span))
    return f"CoarseDropout(num_holes_range=(1, 1), hole_height_range={sides}, hole_width_range={sides}"


# Each function takes a step's range, and writes its call up to the last argument, which is the probability.
CALLS: dict[str, Callable[[float, float], str]] = {
    **{name: _jitter(name) for name in ("brightness", "contrast", "saturation", "hue")},
    # Albumentations turns anticlockwise.
    "rotation": lambda low, high: f"Affine(rotate={_pair(-high, -low)}",
    "translate": lambda low, high: f"Affine(translate_percent={_pair(low, high)}",
    "scale": lambda low, high: f"Affine(scale={_pair(low, high)}, keep_ratio=True",
    "shear": _shear,
    "vflip": lambda *_: "VerticalFlip(",
    "hflip": lambda *_: "HorizontalFlip(",
    "channel-permutation": lambda *_: "ChannelShuffle(",
    "greyscale": lambda *_: "ToGray(",
    "invert": lambda *_: "InvertImg(",
    "gamma": lambda low, high: f"RandomGamma(gamma_limit={_pair(100 * low, 100 * high)}",
    "blur": _blur,
    "noise": lambda low, high: f"GaussNoise(std_range={_pair(low, high)}",
    "cutout": _cutout,
    "crop": lambda low, high: f"RandomResizedCrop(size=(SIDE, SIDE), scale={_pair(low, high)}, ratio=(1, 1)",
    "quarter-turn": lambda *_: "RandomRotate90(",
}
IMPORTS = """import os

# Albumentations would otherwise ask the internet for its latest version.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")

import albumentations as A"""


def refusal(recipe: Recipe) -> str:
    """Why Albumentations cannot do this recipe, if it cannot."""
    lacking = dict.fromkeys(f"“{step.augmentation.title}”" for step in recipe.steps if step.name not in CALLS)
    if not lacking:
        return ""
    return (
        f"Albumentations has no step that does what {listing(lacking, 'or')} does. Use the torchvision code."
    )


def albumentations_code(recipe: Recipe, channels: int = 3, side: int = USUAL_SIDE) -> str:
    """Defines `transform`, for arrays of uint8 or float32. `side` is that of the images that it will get."""
    check_exportable(recipe)
    if reason := refusal(recipe):
        raise LabError(reason)
    steps = [step for step in recipe.steps if channels == 3 or not step.augmentation.needs_colour]
    body = "".join(f"    {_line(steps[place])},\n" for places in stages(steps) for place in places)
    parts = [f'"""The SDA Lab recipe {recipe.text}. Call `transform(image=array)["image"]`."""', IMPORTS]
    if "SIDE" in body:
        parts.append(f"# Set this to the side of your images, in pixels.\nSIDE = {side}")
    return "\n\n".join([*parts, f"transform = A.Compose([\n{body}])\n"])


def _line(step: Step) -> str:
    call = CALLS[step.name](*(step.range or (0, 0)))
    return f"A.{call}{'' if call.endswith('(') else ', '}p={step.probability:g})"
