"""Limits on users' pictures, set well above real use."""

from ..errors import Unusable
from ..hosting import Limits

MAX_IMAGES = 500_000
MAX_BYTES = 20 * 10**9
MAX_MEGAPIXELS = 200
# On a shared server, one picture must not take the memory that all the visitors need.
MAX_SHARED_MEGAPIXELS = 50
MAX_IMAGE_BYTES = 15 * 10**8
MAX_TABLE_BYTES = 2 * 10**8
# Files of every kind count, so that a search ends soon if someone names a whole disk by mistake.
MAX_FILES = 3 * MAX_IMAGES
MAX_DOMAINS = 200
MAX_CLASSES = 2000
# A visitor's upload may unpack to this many times the limit on its size. Photographs hardly compress at all.
MOST_GROWTH = 5


class TooLargeUnpacked(Unusable):
    """It refuses a whole upload, where other faults of an archive leave only that archive out."""


def check_size(images: int, unpacked_bytes: int = 0, shared: Limits | None = None) -> None:
    """`shared` holds a server's lower limits, if the pictures are a visitor's."""
    if shared and images > shared.max_images:
        raise Unusable(
            f"There are {images:,} pictures, and the limit on this server is {shared.max_images:,}. Upload "
            "fewer."
        )
    if shared and unpacked_bytes > (most := MOST_GROWTH * shared.max_megabytes) * 2**20:
        raise TooLargeUnpacked(
            f"Unpacked, the files take more than this server’s limit of {most:,} MB. Use smaller copies."
        )
    if images > MAX_IMAGES:
        raise Unusable(
            f"There are more than {MAX_IMAGES:,} pictures, which is the limit. Use a sample of them."
        )
    if unpacked_bytes > MAX_BYTES:
        raise Unusable(
            f"The files take more than {MAX_BYTES / 1e9:g} GB unpacked, which is the limit. "
            "Use a sample, or smaller copies: no model here looks at more than a few hundred pixels a side."
        )
