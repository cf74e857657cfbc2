"""A small file as the value of a link's parameter: a version, a dot, and the file in zlib and Base64."""

import base64
import re
import zlib

from .errors import LabError

VERSION = 1
MAX_LENGTH = 16_000


def pack(content: bytes, noun: str) -> str:
    packed = base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")
    if len(packed) > MAX_LENGTH:
        raise LabError(f"This {noun} is too large for a link. Download it and send the file.")
    return f"{VERSION}.{packed}"


def unpack(token: str, noun: str, most_bytes: int) -> bytes:
    damaged = LabError(
        f"The {noun} in this link is damaged. Perhaps the link was cut short when it was copied."
    )
    if not (match := re.fullmatch(r"([0-9]{1,6})\.(.*)", token)):
        raise damaged
    if int(match[1]) > VERSION:
        raise LabError("This link comes from a newer SDA Lab. Update SDA Lab to open it.")
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(match[2] + "=="), most_bytes)
    except (ValueError, zlib.error):
        raise damaged from None
    if not unpacker.eof:
        raise damaged
    return content
