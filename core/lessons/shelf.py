"""The lessons that come with SDA Lab, those that a teacher has added, and the glossary."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import LabError
from ..paths import ASSETS, home
from .lesson import Lesson

MAX_BYTES = 500_000


class Shelf(NamedTuple):
    lessons: dict[str, Lesson]  # Each lesson's key is the name of its file, which links carry.
    problems: list[str]


def teachers_folder() -> Path:
    return home("lessons")


def shelf() -> Shelf:
    """All lessons, and a sentence about each file that could not be read.

    A teacher's file takes the place of a built-in lesson of the same name.
    """
    lessons, problems = {}, []
    for folder in (ASSETS / "lessons", teachers_folder()):
        for path in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]")):
            try:
                with path.open("rb") as file:
                    lessons[path.stem] = read(file.read(MAX_BYTES + 1))
            except (LabError, OSError) as error:
                problems.append(f"The lesson {path.name} was left out. {getattr(error, 'strerror', error)}")
    return Shelf(dict(sorted(lessons.items(), key=lambda item: (item[1].order, item[1].title))), problems)


@lru_cache(maxsize=64)
def read(content: bytes) -> Lesson:
    if len(content) > MAX_BYTES:
        raise LabError(f"It is larger than the limit of {MAX_BYTES // 1000} kB.")
    try:
        return Lesson.checked(**tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise LabError("It is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LabError(f"It is not valid TOML: {error}.") from None


@cache
def glossary() -> dict[str, str]:
    return tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))


def terms_in(text: str) -> dict[str, str]:
    """The glossary's terms that occur in the text, with their meanings, in the order in which they occur."""
    found = {term: re.search(rf"\b{re.escape(term)}s?\b", text, re.IGNORECASE) for term in glossary()}
    places = {term: match.start() for term, match in found.items() if match}
    return {term: glossary()[term] for term in sorted(places, key=places.__getitem__)}
