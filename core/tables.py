"""A table of figures, ours or published, and the files that it exports as."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tabulate import tabulate

from .words import paragraphs, spreadsheet_text

# An export has these fields for each cell, and some tables add others.
FIELDS = ("row", "column", "source", "value", "standard_error", "remark")
MEASURED = "measured"


@dataclass(frozen=True)
class Cell:
    """With no `value`, the `remark` says why, if anything does."""

    value: float | None = None
    error: float | None = None
    remark: str = ""
    # A 95% interval over the test images is shown in place of the standard error, which is over seeds.
    interval: tuple[float, float] | None = None
    # Some figures were published with a standard deviation, which is then shown in place of the error.
    deviation: float | None = None


@dataclass(frozen=True)
class Row:
    title: str
    cells: tuple[Cell, ...]
    is_published: bool = False
    # A row that is a method's takes that method's colour.
    method: str = ""
    # Among runs side by side, this says which run the row is of.
    run: str = ""
    # A row that was not published was measured here to the end, unless this says otherwise.
    origin: str = MEASURED


@dataclass(frozen=True)
class Table:
    title: str
    # The corner says what the rows are.
    corner: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    measure: str
    is_share: bool = True
    verdict: str = ""
    notes: tuple[str, ...] = ()
    # A table of balanced accuracies says, for each column, what guessing scores.
    guessing: tuple[float | None, ...] = ()

    @property
    def has_deviations(self) -> bool:
        return any(cell.deviation is not None for row in self.rows for cell in row.cells)

    @property
    def caption(self) -> str:
        spread = "with its 95% interval over the test pictures" if self.guessing else "± one standard error"
        if self.has_deviations:
            spread += " or, where marked s.d., one standard deviation"
        return f"{self.measure}{', in %' if self.is_share else ''}, {spread}."

    @property
    def shown_rows(self) -> tuple[Row, ...]:
        guessing = Row("Guessing", tuple(map(Cell, self.guessing)), origin="")
        return (*self.rows, guessing) if self.guessing else self.rows

    def text_of(self, cell: Cell) -> str:
        if cell.value is None:
            return cell.remark
        scale, digits = (100, 1) if self.is_share else (1, 3)
        text = " ± ".join(f"{one * scale:.{digits}f}" for one in (cell.value, cell.error) if one is not None)
        if cell.deviation is not None:
            text = f"{cell.value * scale:.{digits}f} ± {cell.deviation * scale:.{digits}f} s.d."
        if cell.interval:
            low, high = (end * scale for end in cell.interval)
            text = f"{cell.value * scale:.{digits}f} [{low:.0f}, {high:.0f}]"
        return f"{text} ({cell.remark})" if cell.remark else text

    def transposed(self) -> "Table":
        titles = tuple(dict.fromkeys(row.title for row in self.rows))
        blank = [Cell()] * len(self.columns)
        cells = {(row.title, row.is_published): row.cells for row in self.rows}
        rows = tuple(
            Row(
                column,
                tuple(cells.get((title, is_published), blank)[place] for title in titles),
                is_published,
            )
            for place, column in enumerate(self.columns)
            for is_published in (False, True)
        )
        return replace(self, columns=titles, rows=rows)

    def lines(self) -> list[list[str]]:
        """The header comes first. Figures that were not measured here in full are marked in every export."""
        marked = any(source(row) != MEASURED for row in self.rows)
        return [
            [self.corner, *(["Source"] if marked else []), *self.columns],
            *(
                [row.title, *([source(row)] if marked else []), *map(self.text_of, row.cells)]
                for row in self.shown_rows
            ),
        ]


def source(row: Row) -> str:
    return "published" if row.is_published else row.origin


def tabulated(lines: Sequence[Sequence[str]], style: str) -> str:
    return tabulate(lines[1:], lines[0], style, disable_numparse=True)


def as_text(table: Table) -> str:
    body = tabulated(table.lines(), "plain")
    return paragraphs(f"{table.title}. {table.caption}", body, table.verdict, *table.notes)


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&$#]|(?<=\w):(?=//)|(?<=www)\.|@)", r"\\\1", text)

    body = tabulated([list(map(escaped, line)) for line in table.lines()], "github")
    return paragraphs(escaped(f"{table.title}. {table.caption}"), body, *map(escaped, table.notes)) + "\n"


_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # A line break would read these as its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "°": r"$^\circ$", "’": "'"}
)


def as_latex(table: Table) -> str:
    body = tabulated([[text.translate(_LATEX) for text in line] for line in table.lines()], "latex_raw")
    caption = " ".join([f"{table.title}.", table.caption, *table.notes]).translate(_LATEX)
    return f"\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{body}\n\\end{{table}}\n"


def _records(table: Table) -> Iterator[dict[str, Any]]:
    """There is a record for each cell that says something. Shares are fractions."""
    for row in table.rows:
        for place, (column, cell) in enumerate(zip(table.columns, row.cells, strict=True)):
            values = row.title, column, source(row), cell.value, cell.error, cell.remark
            record: dict[str, Any] = dict(zip(FIELDS, values, strict=True))
            if table.guessing:
                low, high = cell.interval or (None, None)
                record.update(interval_low=low, interval_high=high, guessing=table.guessing[place])
            if table.has_deviations:
                record["standard_deviation"] = cell.deviation
            if row.run:
                record["run"] = row.run
            if cell != Cell():
                yield record


def as_json(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "measure": table.measure,
        "verdict": table.verdict,
        "notes": list(table.notes),
        "cells": list(_records(table)),
    }


def as_csv(table: Table) -> str:
    file, records = io.StringIO(), list(_records(table))
    _, *fields = records[0] if records else FIELDS
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([table.corner.lower(), *fields])
    for record in records:
        writer.writerow(spreadsheet_text(one) if isinstance(one, str) else one for one in record.values())
    return file.getvalue()


class Format(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Table], str]
    encoding: str = "utf-8"

    def content(self, table: Table) -> bytes:
        return self.write(table).encode(self.encoding)


FORMATS = {
    "csv": Format("CSV", "csv", as_csv, "utf-8-sig"),  # The byte-order mark makes Excel read UTF-8.
    "markdown": Format("Markdown", "md", as_markdown),
    "latex": Format("LaTeX", "tex", as_latex),
}
