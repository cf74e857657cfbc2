"""Reads files that people edit by hand, and says where a mistake is and what is allowed there.

A field's `description`, if it has one, completes the sentence "It must be …".
"""

import json
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .errors import LabError, explain
from .value import MAX_FILE_BYTES
from .words import listing, one_line

Model = TypeVar("Model", bound=BaseModel)
# These names and places in lists lead from the top of a file to one of its values.
Location = Sequence[str | int]

# Each key begins one of the json module's messages.
JSON_SYNTAX = {
    "Expecting property name": "a field’s name in double quotes is needed, and no comma before a closing }",
    "Illegal trailing comma": "there must be no comma before a closing bracket",
    "Expecting value": "a number or text in double quotes is needed, and no comma before a closing ]",
    "Expecting ','": "a comma or a closing bracket is missing just before it",
    "Expecting ':'": "a colon is missing after the field’s name",
    "Extra data": "there is more text after the last bracket",
}
# Each key is the type of one of pydantic's errors without its last word, as in "int_parsing".
FORMS = {
    "string": "text in quotation marks",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "tuple": "a list in square brackets",
    "model": "named fields in braces",
}


class Mistake(LabError):
    """A check of a whole model raises this to blame one field, so that a message can give its line."""

    def __init__(self, sentence: str, *location: str) -> None:
        super().__init__(sentence)
        self.location = location


def text_of(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise LabError(f"Line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def from_json(kind: type[Model], content: str | bytes, what: str, *telling_keys: str) -> Model:
    """`what` is as in "a recipe". JSON with none of the `telling_keys` is some other kind of file."""
    if len(content) > MAX_FILE_BYTES:
        raise LabError(f"This file is far too large to be {what}.")
    try:
        fields = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = next((words for start, words in JSON_SYNTAX.items() if error.msg.startswith(start)), "")
        raise LabError(
            f"This is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{cause or 'text there is not closed by a double quote, or holds a stray backslash'}."
        ) from None
    except LabError:
        raise
    except RecursionError:
        raise LabError(f"This JSON is nested too deeply to be {what}.") from None
    except ValueError:
        raise LabError(f"This file is not {what}, because it is not JSON text. Save it as UTF-8.") from None
    if not isinstance(fields, dict) or fields.keys().isdisjoint(telling_keys):
        raise LabError(f"This file is not {what}: it has no “{telling_keys[0]}”.")
    return from_fields(kind, fields)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise LabError(f"The file gives “{short(name)}” twice within one pair of braces. Keep one.")
        fields[name] = value
    return fields


def from_fields(
    kind: type[Model], fields: dict[str, Any], line_of: Callable[[Location], int | None] = lambda _: None
) -> Model:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        if (version := fields.get("version", 1)) != 1:
            is_newer = isinstance(version, int) and version > 1
            wrong = "“version” must be the number 1, without quotation marks."
            raise LabError(explain(error) if is_newer else wrong) from None
        # A misspelt name comes first, because it explains a missing one.
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
    owner, name, places = _owner(kind, first["loc"])
    cause = first.get("ctx", {}).get("error")
    if line := line_of([*first["loc"], *(cause.location if isinstance(cause, Mistake) else ())]):
        places.append(f"line {line}")
    sentence = str(cause) if isinstance(cause, LabError) else _sentence(first, owner, name)
    raise LabError(f"{', '.join(places).capitalize()}: {sentence}" if places else sentence)


def _owner(kind: type[BaseModel], location: Location) -> tuple[type[BaseModel], str, list[str]]:
    """The innermost model at this location, the name of its field, and places such as "Step 2"."""
    owner, name, places = kind, "", []
    for part in location:
        if isinstance(part, int):
            places.append(f"{kind.__name__} {part + 1}")
            continue
        owner, name = kind, part
        held: Any = field.annotation if (field := owner.model_fields.get(name)) else None
        if not (models := [one for one in (held, *get_args(held)) if hasattr(one, "model_fields")]):
            break
        kind = models[0]
    return owner, name, places


def _sentence(error: ErrorDetails, owner: type[BaseModel], name: str) -> str:
    if not (field := owner.model_fields.get(name)):
        guess = "".join(f" Did you mean “{one}”?" for one in get_close_matches(name, owner.model_fields, 1))
        return f"“{short(name)}” means nothing here.{guess} Choose from {listing(owner.model_fields)}."
    is_item = isinstance(error["loc"][-1], int)
    if error["type"] == "missing" and not is_item:
        return f"“{name}” is missing." + (f" It must be {field.description}." if field.description else "")
    given = "null" if error["input"] is None else short(error["input"])
    wrong = f"“{name}” cannot {'hold' if is_item else 'be'} “{given}”."
    if field.description:
        return f"{wrong} It must be {field.description}."
    if form := FORMS.get(error["type"].rpartition("_")[0]):
        return f"{wrong} {'Each item' if is_item else 'It'} must be {form}."
    limit = error["msg"].replace("Input should", "It must").replace("'", "")
    return f"{wrong} {limit}."


def short(given: object, width: int = 40) -> str:
    """What a user wrote, on one line and cut short enough to quote."""
    text = one_line(str(given))
    return text if len(text) <= width else f"{text[: width - 1]}…"
