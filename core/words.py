"""Small pieces of the sentences that users read."""

import unicodedata
from collections.abc import Iterable, Sequence


def one_line(text: str) -> str:
    """The text on one line, normalised so that texts that look the same are equal.

    Control characters are dropped, so that none reaches an SVG file or a terminal.
    """
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(
        c for c in words if unicodedata.category(c) not in ("Cc", "Cs") and c not in "\ufffe\uffff"
    )


def listing(items: Iterable[str], last: str = "and") -> str:
    """The items as a phrase, such as 'a', 'a and b' or 'a, b and c'."""
    *rest, final = list(items) or [""]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def paragraphs(*texts: str | None) -> str:
    """The texts that say something, with an empty line between each two."""
    return "\n\n".join(filter(None, texts))


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun, such as '1 seed' or '1,200 seeds'."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def quoted(names: Iterable[object], most: int = 5) -> str:
    """The first few names in quotation marks, such as '“a”, “b” and 3 more'."""
    every = [f"“{name}”" for name in names]
    return listing(every if len(every) <= most else [*every[:most], f"{len(every) - most:,} more"])


def such_as(files: Sequence[str], noun: str = "picture") -> str:
    """A count with an example, such as '3 pictures, such as a.png'."""
    return f"{counted(len(files), noun)}, such as {files[0]}"


def duration(seconds: float) -> str:
    """A length of time in words, rounded to what an estimate can honestly claim."""
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    if seconds < 48 * 3600:
        return f"{round(seconds / 1800) / 2:g} hours"
    return counted(round(seconds / 86400), "day")


def spreadsheet_text(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
