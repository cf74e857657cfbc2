"""How an opened image becomes 8-bit RGB pixels. Downloaded models carry this file's source, so it must import
nothing from SDA Lab."""

import numpy as np
from PIL import Image, ImageOps

# Filters push a few values past black and white, by up to this share of the range.
OVERSHOOT = 0.1


class UnknownWhite(ValueError):
    """An image's values lie outside the range of their type."""


def as_rgb(image: Image.Image, side: int) -> Image.Image:
    """The image as a viewer shows it: upright, in 8 bits, and on white where it is transparent."""
    # A large JPEG decodes faster at a fraction of its size.
    image.draft(None, (2 * side, 2 * side))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def squeezed(image: Image.Image, side: int) -> np.ndarray:
    """An RGB image's pixels as (3, side, side)."""
    return np.moveaxis(
        np.asarray(image.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=3)), 2, 0
    )


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """Scales by the full range of the type, because stretching each image would erase its exposure."""
    white = 1 if values.dtype.kind == "f" else 65535
    values = np.nan_to_num(values.astype(np.float32)) / white
    if values.min() < -OVERSHOOT or values.max() > 1 + OVERSHOOT:
        raise UnknownWhite(
            f"Its values lie outside 0 to {white:,}, so there is no telling what white is. Export it in 8 or "
            "16 bits."
        )
    return (values.clip(0, 1) * 255).round().astype(np.uint8)
