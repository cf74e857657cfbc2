"""The one error that users are meant to read."""

import errno

from pydantic import ValidationError

DISK_FULL = (
    "The disk that SDA Lab keeps its work on is full. Nothing that was finished is lost. Free some space, "
    "for instance by deleting data sets on the Data page, and try again."
)


class LabError(ValueError):
    """Bad input or an impossible setting. The message is a sentence that names the cause.

    Its notes hold advice that only a command can follow, and pages do not show them.
    """


class Unusable(LabError):
    """The files cannot be used, whichever layout or columns are chosen to read them."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def cannot_write(place: object, error: OSError) -> LabError:
    return LabError(DISK_FULL if is_disk_full(error) else f"Cannot write {place}: {error.strerror}.")


def explain(error: ValidationError) -> str:
    """The first thing that pydantic found wrong, as a sentence."""
    # A wrong version is reported first, because a newer format would explain all the other errors.
    first = min(error.errors(), key=lambda one: one["loc"][-1:] != ("version",))
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, LabError):
        return str(cause)
    if first["loc"][-1:] == ("version",) and isinstance(first["input"], int) and first["input"] > 1:
        return f"This is in format version {first['input']}, which a newer SDA Lab wrote. Upgrade to open it."
    parts = (str(part + 1) if isinstance(part, int) else part.replace("_", " ") for part in first["loc"])
    reason = first["msg"].removeprefix("Value error, ")
    return f"Cannot use this {' '.join(parts) or 'input'}: {reason[0].lower()}{reason[1:]}."
