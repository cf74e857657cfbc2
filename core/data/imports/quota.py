"""How much a visitor to a shared server may upload, and for how long it is kept."""

from pathlib import Path

from ...errors import LabError
from ...hosting import Limits
from ...value import MAX_FILE_BYTES
from ...words import counted

DAY = 86400
# Worlds have a higher limit than data sets, because each takes a few kilobytes and one click to make.
MAX_WORLDS = 50


def check_upload(limits: Limits, size: int, kept: int, *, is_world: bool) -> None:
    """Refuses an upload beyond the limits. `kept` counts the visitor's worlds, or their other data sets."""
    if size > limits.max_megabytes * 2**20:
        raise LabError(
            f"The upload takes {size / 2**20:,.0f} MB, and the limit on this server is "
            f"{limits.max_megabytes:,} MB. Use a sample, or smaller copies."
        )
    if is_world and size > MAX_FILE_BYTES:
        raise LabError("This file is far too large to be a world.")
    most, kind = (MAX_WORLDS, "world") if is_world else (limits.max_uploads, "data set")
    if kept >= most:
        raise LabError(
            f"This server keeps {counted(most, kind)} for each visitor. Delete one: choose it under "
            "Pictures, on the Data page."
            if most
            else "This server takes no data sets from visitors."
        )


def expires(folder: Path, limits: Limits) -> float:
    """The time at which the entry in `folder` expires, counted from its last change."""
    return (folder / "entry.json").stat().st_mtime + limits.keep_days * DAY
