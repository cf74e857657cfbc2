"""Label Studio. Its JSON is first flattened to what its CSV and JSON-MIN hold: a row for each annotation."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any
from urllib.parse import unquote

from .. import columns
from ..files import Files
from ..named_files import is_picture
from ..sheets import Rows, Sheet, key_of, of_records

BOOKKEEPING = {"id", "annotationid", "annotator", "createdat", "updatedat", "leadtime", "agreement", ""}
_UPLOAD = re.compile(r"(?:^|/)data/upload/(?:\d+/)?((?:[0-9a-f]{8}-)?(.+))")
_LOCAL = re.compile(r".*/data/local-files/?\?d=")


def read(name: str, tasks: list[dict[str, Any]]) -> Sheet:
    """A skipped task has no class, and a model's predictions are not labels."""
    records, controls = [], dict[str, str]()
    for task in tasks:
        annotations = task.get("annotations") or task.get("completions") or []
        for annotation in [one for one in annotations if not one.get("was_cancelled")] or [{}]:
            values = defaultdict(list)
            for result in annotation.get("result") or []:
                if any(_classes(result.get("value"))):
                    values[result["from_name"]].append(result["value"])
                    controls[result["from_name"]] = result["type"]
            records.append({**task["data"], **values, "annotation_id": annotation.get("id")})
    choices = [control for control, kind in controls.items() if not kind.endswith("labels")] or [*controls]
    roles = {"label": choices[0]} if len(choices) == 1 else {}
    return replace(of_records(name, lambda: records), roles=roles)


def recognise(files: Files, sheet: Sheet) -> Sheet | None:
    cells = dict(zip(sheet.header, zip(*sheet.top, strict=True), strict=False))
    images = (name for name, some in cells.items() if any(is_picture(one.split("?X")[0]) for one in some))
    image = next(images, "")
    is_served = any(_UPLOAD.search(cell) or _LOCAL.match(cell) for cell in cells.get(image, ()))
    if sheet.is_export or not image or not (is_served or sheet.heading("annotation_id")):
        return None
    boxes = [name for name, some in cells.items() if any('labels"' in cell for cell in some)]
    taken = {image, *(name for role, name in columns.found(sheet.header).items() if role != "label")}
    spare = [name for name in cells if name not in taken and key_of(name) not in BOOKKEEPING]
    spare = [name for name in spare if name not in boxes] or boxes
    spare = [name for name in spare if not columns.names_groups(name)] or spare
    usual = [name for name in spare if key_of(name) in ("choice", "label", "class")]
    label = sheet.roles.get("label") or next(iter(usual or (spare if len(spare) == 1 else [])), "")

    def rows() -> Rows:
        for number, row in sheet.rows():
            values = [
                [_path(files, cell)] if name == image else _values(cell)
                for name, cell in zip(sheet.header, row, strict=True)
            ]
            yield from ((number, list(one)) for one in product(*values))

    return replace(sheet, rows=rows, of_boxes=boxes).as_export(image=image, label=label)


def _path(files: Files, address: str) -> str:
    """An upload has eight characters and a dash before its name, which the user's own copy lacks."""
    path = unquote(_LOCAL.sub("", address).partition("?")[0])
    if upload := _UPLOAD.search(path):
        return upload[1] if files.has_name(upload[1]) else upload[2]
    return path


def _values(cell: str) -> list[str]:
    """One choice is plain text. Several choices, boxes and outlines are JSON."""
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return [*dict.fromkeys(_classes(json.loads(cell)))] or [""]
    return [cell]


def _classes(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for one in value:
            yield from [one] if isinstance(one, str) else _classes(one)
    elif isinstance(value, dict):
        for key, names in value.items():
            if (key in ("choices", "taxonomy") or key.endswith("labels")) and isinstance(names, list):
                # A taxonomy gives the path to each class.
                yield from (str(one[-1] if one and isinstance(one, list) else one) for one in names)
