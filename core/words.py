"""Small pieces of the sentences that users read."""

import unicodedata
from collections.abc import Iterable


def one_line(text: str) -> str:
    """Text that looks the same is the same, and no control character reaches SVG or a terminal."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(
        c for c in words if unicodedata.category(c) not in ("Cc", "Cs") and c not in "\ufffe\uffff"
    )


def listing(items: Iterable[str], last: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *rest, final = list(items) or [""]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def counted(number: int, one: str, many: str = "") -> str:
    """'1 seed', '1,200 seeds'."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def duration(seconds: float) -> str:
    """Rounded to what an estimate can honestly claim."""
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    if seconds < 48 * 3600:
        return f"{round(seconds / 1800) / 2:g} hours"
    return counted(round(seconds / 86400), "day")


def spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts with one of these signs as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
