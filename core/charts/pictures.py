"""Pictures that travel inside a page."""

import base64
import io

from PIL import Image

from ..data.images import Pixels

# Up to this side, pixels are kept exactly, to be shown as squares.
CRISP_SIDE = 64


def image_of(pixels: Pixels) -> Image.Image:
    return Image.merge("L" if len(pixels) == 1 else "RGB", [Image.fromarray(plane) for plane in pixels])


def data_address(pixels: Pixels, longest_side: int | None = None) -> str:
    image = image_of(pixels)
    if longest_side:
        image.thumbnail((longest_side, longest_side))
    # A grid of large pictures is megabytes as PNG, which a slider would have to wait for.
    kind, encoded = "png" if max(image.size) <= CRISP_SIDE else "jpeg", io.BytesIO()
    image.save(encoded, kind, compress_level=1, quality=90, subsampling=0)
    return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"
