"""A person's checks, or a model's predictions, that a program holds."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from ...errors import LabError
from ..answers import Table
from ..imports import columns
from ..imports.sheets import Sheet
from .keeping import names_of
from .pictures import has_pixels, is_path


def as_table(answers: Any, files: list[str] | None, what: str) -> Table | None:
    """`files` are the pictures' names in the order given, if they came from memory. `what` is the keyword."""
    if answers is None or is_path(answers):
        return None if answers is None else Path(answers)
    if isinstance(answers, list) and answers and isinstance(answers[0], Mapping):
        table = {str(key): [row.get(key) for row in answers] for key in answers[0]}
    elif hasattr(answers, "columns"):
        table = {str(key): [*answers[key]] for key in answers.columns}
    elif isinstance(answers, Mapping):
        table = {"file": [*answers], "label": [*answers.values()]}
    elif files is None or not isinstance(answers, Iterable):
        raise LabError(f"Give `{what}` as a table, or as a dict from each image’s file to its class.")
    elif len(classes := [*answers]) != len(files):
        raise LabError(f"`{what}` has {len(classes):,} classes for {len(files):,} images.")
    else:
        table = {"file": files, "label": classes}
    if files is not None and (key := columns.found([*table]).get("image")):
        table[key] = [_file(one, files, what) for one in table[key]]
    texts = {
        key: names_of(cells, "answer") for key, cells in table.items() if not any(map(has_pixels, cells))
    }
    return Sheet(f"`{what}`", [*texts], lambda: enumerate(map(list, zip(*texts.values(), strict=True)), 1))


def _file(given: Any, files: list[str], what: str) -> Any:
    if not isinstance(given, Integral):
        return given
    if not 0 <= int(given) < len(files):
        raise LabError(
            f"`{what}` names image {given}, and the images are counted from 0 to {len(files) - 1}."
        )
    return files[int(given)]
