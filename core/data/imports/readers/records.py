"""JSON: a record on each line, a list of records, or a document of COCO or Label Studio."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....errors import LabError
from ..files import Files
from ..sheets import Sheet, of_records
from . import cells, coco, label_studio


def of_lines(files: Files, name: str) -> list[Sheet]:
    text, assumed = cells.text_of(files, name)

    def records() -> Iterator[dict[str, Any]]:
        for number, line in enumerate(cells.lines(text), 1):
            if line.strip():
                record = None
                with suppress(ValueError, RecursionError):
                    record = json.loads(line)
                if not isinstance(record, dict):
                    raise LabError(
                        f"Line {number} of {posixpath.basename(name)} is not a JSON object such as "
                        '{"file_name": "a.png", "domain": "Lyon", "label": "benign"}.'
                    )
                yield record

    if not (sheet := of_records(name, records)).header:
        raise LabError(f"{sheet.name} is empty.")
    return [replace(sheet, assumed_encoding=assumed)]


def of_document(files: Files, name: str) -> list[Sheet]:
    (text, assumed), title = cells.text_of(files, name), posixpath.basename(name)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LabError(f"{title} is not JSON, or is cut short: {error}.") from None
    try:
        if isinstance(document, dict):
            sheet = coco.read(name, document)
        elif isinstance(document[0].get("data"), dict):
            sheet = label_studio.read(name, document)
        else:
            sheet = of_records(name, lambda: map(dict, document))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise LabError(
            f"{title} is not a world, and gives no classes as COCO, Label Studio or a list of records "
            "would. If other files go with it, give their folder."
        ) from None
    return [replace(sheet, assumed_encoding=assumed)]
