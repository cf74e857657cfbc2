"""What a feature can look like.

Pillow draws the looks, so that the augmentations that should undo them play no part in making them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from ...causal.graph import Look


@dataclass(frozen=True)
class Meaning:
    title: str
    # This names the augmentation that hides the look.
    undone_by: str


LOOKS: dict[Look, Meaning] = {
    "hue": Meaning("Hue", "hue"),
    "rotation": Meaning("Rotation", "rotation"),
    "position": Meaning("Position", "translate"),
    "size": Meaning("Size", "scale"),
    "exposure": Meaning("Exposure", "brightness"),
    "mirror": Meaning("Mirror image", "hflip"),
    "blur": Meaning("Blur", "blur"),
    "noise": Meaning("Noise", "noise"),
}


def amount(look: Look, value: float) -> float:
    """A feature's value, which is about -1 to 1, in the units of the augmentation that undoes it."""
    match look:
        case "hue":
            return 0.25 * value
        case "rotation":
            return 35 * value
        case "position":
            return 0.11 * value
        case "size":
            return 0.9 * 1.25**value
        case "exposure":
            return 0.58 * 1.7**value
        case "mirror":
            return float(value > 0.5)
        case "blur":
            return max(2.2 * (value + 1), 0)
        case "noise":
            return max(0.1 * (value + 1), 0)


def render(picture: Image.Image, values: Mapping[Look, float], rng: np.random.Generator) -> Image.Image:
    """Applies the looks in the order that a camera would: the scene, then the lens, then the sensor.

    `picture` is RGB, but may be grey if no hue is asked for.
    """
    amounts = {look: amount(look, float(value)) for look, value in values.items()}
    if "hue" in amounts:
        hue, *rest = picture.convert("HSV").split()
        turned = (np.asarray(hue, int) + round(amounts["hue"] * 255)) % 255
        picture = Image.merge("HSV", [Image.fromarray(turned.astype(np.uint8)), *rest]).convert("RGB")
    if amounts.get("mirror"):
        picture = ImageOps.mirror(picture)
    if amounts.keys() & {"rotation", "position", "size"}:
        picture = _moved(
            picture, amounts.get("rotation", 0), amounts.get("position", 0), amounts.get("size", 1)
        )
    if "exposure" in amounts:
        picture = ImageEnhance.Brightness(picture).enhance(amounts["exposure"])
    if amounts.get("blur"):
        picture = picture.filter(ImageFilter.GaussianBlur(amounts["blur"] * picture.width / 100))
    if amounts.get("noise"):
        grainy = np.asarray(picture) + rng.normal(0, 255 * amounts["noise"], np.asarray(picture).shape)
        picture = Image.fromarray(grainy.clip(0, 255).round().astype(np.uint8))
    return picture


def _moved(picture: Image.Image, degrees: float, shift: float, zoom: float) -> Image.Image:
    """Turns the picture clockwise, shifts it along the diagonal, and zooms it."""
    cos, sin = np.cos(np.radians(degrees)) / zoom, np.sin(np.radians(degrees)) / zoom
    centre = picture.width / 2
    moved = centre + round(shift * picture.width)
    matrix = (cos, sin, centre - moved * (cos + sin), -sin, cos, centre - moved * (cos - sin))
    return picture.transform(picture.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
