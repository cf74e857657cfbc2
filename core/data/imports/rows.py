"""The contract of an import: each kind of source lists rows, and `discover` does the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

# A Fetch gives one file's bytes, or raises a LabError that says why it cannot.
Fetch = Callable[[], bytes]
# A Holder is a folder, an archive or a table with pictures in it. It is given their keys, in rising order.
Holder = Callable[[Sequence[Any]], Iterator[Fetch]]


@dataclass(slots=True)
class Row:
    """A picture, and what one source says of it. A picture with several classes has a row for each."""

    file: str
    holder: Holder
    # The key is a file's name, or the number of a row in the table that holds the picture.
    key: str | int
    domain: str = ""
    label: str = ""
    group: str = ""
    # A picture inside a table may have had this path, whose parts can name its site or class.
    path: str = ""


@dataclass
class Listing:
    """The pictures that were found, before any is decoded."""

    rows: list[Row] = field(default_factory=list)
    # Each pair is a file and the reason why it was left out.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    # These pictures have no class, so they can be offered as a new site.
    unlabelled: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    # For the site, the class and the group, these words say where the names come from.
    origins: dict[str, str] = field(default_factory=dict)
    embedded_bytes: int = 0
    # This is the heading of the column that gives the groups, if it was taken without being chosen.
    group_heading: str = ""
    # Earlier releases trained on both copies of a picture that has two classes.
    keeps_conflicts: bool = False

    @property
    def files(self) -> list[str]:
        return [row.file for row in self.rows]

    def names(self, role: str) -> set[str]:
        return {getattr(row, role) for row in self.rows}

    def rename(self, role: str, new_names: dict[str, str]) -> None:
        for row in self.rows if new_names else ():
            name = getattr(row, role)
            setattr(row, role, new_names.get(name, name))

    def leave_out(self, reasons: Iterable[str]) -> list[Row]:
        """Takes a reason for each row, which is empty for one that stays. Gives the rows that go."""
        judged = [*zip(self.rows, reasons, strict=True)]
        self.rows = [row for row, reason in judged if not reason]
        self.skipped += [(row.file, reason) for row, reason in judged if reason]
        return [row for row, reason in judged if reason]

    def fetch(self, places: Sequence[int]) -> Iterator[Fetch]:
        for holder, rows in groupby((self.rows[place] for place in places), lambda row: row.holder):
            yield from holder([row.key for row in rows])
