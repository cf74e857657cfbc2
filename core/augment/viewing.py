"""How an opened image looks in a viewer.

Downloaded models and recipes carry this file's source, so it must import nothing from SDA Lab.
"""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageOps

NEARLY_WHITE = 240


def as_seen(image: Image.Image) -> Image.Image:
    """The image upright, in 8-bit sRGB, and on white where it is transparent, unless that leaves it blank."""
    if image.getexif().get(0x0112, 1) != 1:
        image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        values, key = np.asarray(image), image.info.get("transparency")
        image = Image.fromarray(eight_bits(values, 0, 1 if image.mode == "F" else 65535))
        if key is not None:
            image.putalpha(Image.fromarray(values != key))
    if not image.has_transparency_data:
        return _in_srgb(image, profile)
    is_grey, image = Image.getmodebase(image.mode) == "L", image.convert("RGBA")
    colours = _in_srgb(image.convert("L" if is_grey else "RGB"), profile)
    colours.putalpha(image.getchannel("A"))
    seen = _on("white", colours)
    is_cut_out = len(set(colours.getchannel("A").getextrema())) > 1
    return _on("black", colours) if is_cut_out and np.min(seen.getextrema()) >= NEARLY_WHITE else seen


def _on(ground: str, colours: Image.Image) -> Image.Image:
    image = Image.alpha_composite(Image.new("RGBA", colours.size, ground), colours).convert("RGB")
    image.info["ground"] = ground
    return image


def eight_bits(values: np.ndarray, black: float, white: float) -> np.ndarray:
    """A value that is not a number is black."""
    levels = np.empty(values.shape, np.uint8)
    # A band of rows at a time keeps a large picture from taking four times its memory.
    for top in range(0, len(values), 256):
        shares = (values[top : top + 256].astype(np.float32) - black) / (white - black)
        levels[top : top + 256] = (np.nan_to_num(shares).clip(0, 1) * 255).round()
    return levels


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if isinstance(profile, bytes) and (transform := _to_srgb(profile, image.mode)):
        # Rounding would otherwise give a grey picture a trace of colour.
        image = transform.apply(image).convert("L" if image.mode == "L" else "RGB")
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, such as sRGB itself, or that a viewer would ignore."""
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    colours = Image.fromarray(np.mgrid[0:256:17, 0:256:17, 0:256:17].reshape(3, 64, 64).T.astype(np.uint8))
    probe = colours.convert(mode)
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 1 else None
