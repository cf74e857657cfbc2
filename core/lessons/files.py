"""Lessons in and out of files and links."""

import base64
import re
import tomllib
import zlib
from functools import lru_cache
from typing import TypeVar

import tomli_w
from pydantic import ValidationError

from ..errors import LabError
from . import mistakes
from .lesson import Draft, Lesson, Step

MAX_BYTES = 500_000
MAX_LINK = 16_000
LINK_PREFIX = "1."
TOO_LARGE = f"It is larger than the limit of {MAX_BYTES // 1000} kB."

Kind = TypeVar("Kind", bound=Draft)


@lru_cache(maxsize=64)
def read(content: bytes) -> Lesson:
    return _read(content, Lesson)


@lru_cache(maxsize=8)
def read_draft(content: bytes) -> Draft:
    return _read(content, Draft)


def _read(content: bytes, kind: type[Kind]) -> Kind:
    if len(content) > MAX_BYTES:
        raise LabError(TOO_LARGE)
    try:
        text = content.decode("utf-8-sig")
        return kind.model_validate(tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise LabError(f"In line {line}, it is not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        raise LabError(mistakes.in_fields(text, error)) from None
    except (ValueError, RecursionError) as error:
        raise LabError(mistakes.in_syntax(text, error)) from None


def to_file(lesson: Draft) -> bytes:
    fields = {"version": lesson.version, **lesson.model_dump(mode="json", exclude_defaults=True)}
    content = tomli_w.dumps(fields, multiline_strings=True).encode()
    if len(content) > MAX_BYTES:
        raise LabError(f"This lesson cannot be kept. {TOO_LARGE}")
    return content


def to_link(lesson: Lesson) -> str:
    """The value of a link's `shared` parameter: a version, a dot, and the compressed file."""
    token = LINK_PREFIX + base64.urlsafe_b64encode(zlib.compress(to_file(lesson), 9)).decode().rstrip("=")
    if len(token) > MAX_LINK:
        raise LabError("This lesson is too long for a link. Download it and send the file.")
    return token


@lru_cache(maxsize=8)
def from_link(token: str) -> Lesson:
    if re.match(r"\d+\.", token) and not token.startswith(LINK_PREFIX):
        raise LabError("This link comes from a newer SDA Lab. Update SDA Lab to open it.")
    unpacker = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(token.removeprefix(LINK_PREFIX) + "==")
        content = unpacker.decompress(packed, MAX_BYTES + 1)
    except (ValueError, zlib.error):
        content = b""
    if not (content and unpacker.eof):
        raise LabError(
            "The lesson in this link is damaged. Perhaps the link was cut short when it was copied."
        )
    return from_elsewhere(content)


def from_elsewhere(content: bytes) -> Lesson:
    """Someone else's lesson. Its pictures become links, because a picture would be fetched from afar."""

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
