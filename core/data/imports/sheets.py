"""What every kind of table gives: a header, and rows of text."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from ...words import one_line, quoted
from .named_files import folded
from .rows import Holder

# This many rows are enough to find the header, and to see what a table is about.
TOP_ROWS = 30

# A row comes with the number that a spreadsheet would show for it.
Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True, eq=False)
class Sheet:
    table: str
    header: list[str]
    # Each call of `rows` starts again from the first row.
    rows: Callable[[], Rows]
    # Only the sheets of a workbook have titles.
    title: str = ""
    # These columns hold the pictures themselves.
    holders: Mapping[str, Holder] = field(default_factory=dict)
    embedded_bytes: int = 0
    # The encoding is named here if the text was not Unicode and the user had not chosen one.
    assumed_encoding: str = ""
    # A format may say which heading plays each role. The user can still choose another.
    roles: Mapping[str, str] = field(default_factory=dict)
    # An export is in a format that is made for labels, so it is trusted more than the names of folders.
    is_export: bool = False
    # These columns give the classes of boxes or outlines, and not of whole pictures.
    of_boxes: Sequence[str] = ()
    # These other tables were joined to this one.
    joined: Sequence[str] = ()
    # In a table with a column for each class, this maps each such heading to its class.
    marks: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return posixpath.basename(self.table)

    @cached_property
    def top(self) -> list[list[str]]:
        return [row for _, row in islice(self.rows(), TOP_ROWS)]

    @property
    def columns_in_words(self) -> str:
        return f"Its columns are {quoted((name[:40] for name in self.header if name), 30)}."

    def column(self, heading: str) -> Iterator[str]:
        place = self.header.index(heading)
        return (row[place] for _, row in self.rows())

    def heading(self, *names: str) -> str:
        """The first of these headings that is there, as the table spells it, or nothing."""
        spelt = {key_of(name): name for name in reversed(self.header)}
        return next((spelt[key_of(name)] for name in names if key_of(name) in spelt), "")

    def records(self) -> Iterator[dict[str, str]]:
        """Each row by the keys of its headings."""
        keys = [*map(key_of, self.header)]
        return (dict(zip(keys, row, strict=True)) for _, row in self.rows())

    def with_column(self, heading: str, cell_of: Callable[[dict[str, str]], str]) -> "Sheet":
        def rows() -> Rows:
            for (number, row), record in zip(self.rows(), self.records(), strict=True):
                yield number, [*row, cell_of(record)]

        return replace(self, header=[*self.header, heading], rows=rows)

    def as_export(self, **roles: str) -> "Sheet":
        return replace(self, roles={role: name for role, name in roles.items() if name}, is_export=True)


def of_records(table: str, records: Callable[[], Iterable[Mapping[str, Any]]]) -> Sheet:
    # A key may be left out wherever it has no value, so every record is looked at.
    keys = list(dict.fromkeys(key for record in records() for key in record))

    def rows() -> Rows:
        return enumerate(([as_text(record.get(key)) for key in keys] for record in records()), 1)

    return Sheet(table, [*map(one_line, keys)], rows)


def key_of(heading: str) -> str:
    """A heading without its capitals and spacing."""
    return re.sub(r"[\s_-]", "", folded(heading))


def as_text(value: object) -> str:
    """A cell as text. A whole number loses its decimals, because a spreadsheet holds the label 3 as 3.0."""
    if isinstance(value, list) and not any(isinstance(one, list | dict) for one in value):
        return " + ".join(map(as_text, value))
    if isinstance(value, list | dict):
        return json.dumps(value)
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
