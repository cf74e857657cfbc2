"""Limits on users' images, set well above real use."""

from ..errors import Unusable

MAX_IMAGES = 500_000
MAX_BYTES = 20 * 10**9
MAX_MEGAPIXELS = 200
# On a shared server, one image must not take the memory that all the visitors need.
MAX_SHARED_MEGAPIXELS = 50
MAX_IMAGE_BYTES = 15 * 10**8
MAX_TABLE_BYTES = 2 * 10**8
# Files of every kind count, so that a search ends soon if someone names a whole disk by mistake.
MAX_FILES = 3 * MAX_IMAGES
MAX_DOMAINS = 200
MAX_CLASSES = 2000


def check_size(images: int, unpacked_bytes: int = 0) -> None:
    if images > MAX_IMAGES:
        raise Unusable(
            f"There are more than {MAX_IMAGES:,} pictures, which is the limit. Use a sample of them."
        )
    if unpacked_bytes > MAX_BYTES:
        raise Unusable(
            f"The files take more than {MAX_BYTES / 1e9:g} GB unpacked, which is the limit. "
            "Use a sample, or smaller copies: no model here looks at more than a few hundred pixels a side."
        )
