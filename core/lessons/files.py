"""Lessons in and out of files and links."""

import re
import tomllib
from functools import lru_cache, partial
from typing import Any

import tomli_w

from .. import links, mistakes
from ..errors import LabError
from .lesson import Draft, Lesson, Step

MAX_BYTES = 500_000
TOO_LARGE = f"It is larger than the limit of {MAX_BYTES // 1000} kB."
SYNTAX = (
    'Each line has the form name = "text", with straight quotation marks. Text of several lines, or with '
    "a quotation mark or a backslash in it, goes between three single ones: '''text'''."
)
TWICE = "That name is given twice. Each step begins with a line that reads [[step]]."


@lru_cache(maxsize=64)
def read(content: bytes) -> Lesson:
    return _read(Lesson, content)


@lru_cache(maxsize=8)
def read_draft(content: bytes) -> Draft:
    return _read(Draft, content)


def _read(kind: type[mistakes.Model], content: bytes) -> mistakes.Model:
    if len(content) > MAX_BYTES:
        raise LabError(TOO_LARGE)
    text = mistakes.text_of(content)
    return mistakes.from_fields(kind, _fields(text), partial(_line, text))


def _fields(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Python 3.11 gives the place only within the message.
        if not (place := re.search(r"at line (\d+)", str(error))):
            raise LabError(f"It ends in the middle of a text or a list. {SYNTAX}") from None
        line = mistakes.short(text.split("\n")[int(place[1]) - 1], 60)
        advice = TWICE if re.match("Cannot (overwrite|declare)", str(error)) else SYNTAX
        raise LabError(f"There is a mistake in line {place[1]}, “{line}”. {advice}") from None


def _line(text: str, location: mistakes.Location) -> int | None:
    """The line of the innermost field of this location that the text has. tomllib keeps no lines."""
    place, end = None, len(text)
    match location:
        case ["step", int(step), *within]:
            starts = [one.start() for one in re.finditer(r"^[ \t]*\[\[ *step *\]\]", text, re.MULTILINE)]
            if step >= len(starts):
                return None
            location, (place, end) = within, [*starts, end][step : step + 2]
    for depth, field in enumerate(part for part in location if isinstance(part, str)):
        before = r"(?:^[ \t]*|[{,.][ \t]*)" if depth else r"^[ \t]*(?:\[+(?:step\.)?)?"
        name = re.compile(rf"""{before}["']?{re.escape(field)}["']?[ \t]*[=.\]]""", re.MULTILINE)
        if found := name.search(text, place or 0, end):
            place = found.start()
    return None if place is None else text.count("\n", 0, place) + 1


def to_file(lesson: Draft) -> bytes:
    fields = {"version": lesson.version, **lesson.model_dump(mode="json", exclude_defaults=True)}
    content = tomli_w.dumps(fields, multiline_strings=True).encode()
    if len(content) > MAX_BYTES:
        raise LabError(f"This lesson cannot be kept. {TOO_LARGE}")
    return content


def to_link(lesson: Lesson) -> str:
    return links.pack(to_file(lesson), "lesson")


@lru_cache(maxsize=8)
def from_link(token: str) -> Lesson:
    return from_elsewhere(links.unpack(token, "lesson", MAX_BYTES + 1))


def from_elsewhere(content: bytes) -> Lesson:
    """Reads someone else's lesson. Its Markdown pictures become links, so that opening it fetches nothing."""

    def linked(text: str) -> str:
        return re.sub(r"!(?=\[)", "!\u2060", text)

    def harmless(step: Step) -> Step:
        explanations = {
            field: {key: linked(text) for key, text in getattr(step, field).items()}
            for field in ("explain", "spare_explain")
        }
        return step.but(text=linked(step.text), **explanations)

    lesson = read(content)
    return lesson.but(step=[*map(harmless, lesson.step)])
