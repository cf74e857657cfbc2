"""Tables of numbers, drawn as shaded cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from .. import palette
from .base import blank, chart_text

# Rows and columns beyond this many are left out.
MAX_SIDE = 120
# With more rows or columns than this, a cell shows its number only under the pointer.
MAX_WRITTEN = 16

Axis = tuple[str, Sequence[str]]


def heatmap(
    shades: np.ndarray, texts: Sequence[Sequence[str]], *, rows: Axis, columns: Axis, top: float | None = None
) -> go.Figure:
    """A grid of shaded cells. `rows` and `columns` each give an axis its title and its names."""
    figure = blank(*(_title(*axis) for axis in (columns, rows)))
    row_names, column_names = ([*map(chart_text, names[:MAX_SIDE])] for _, names in (rows, columns))
    texts = [list(row[:MAX_SIDE]) for row in texts[:MAX_SIDE]]
    figure.add_heatmap(
        z=[
            [None if np.isnan(shade) else shade for shade in row]
            for row in shades[:MAX_SIDE, :MAX_SIDE].tolist()
        ],
        text=texts,
        texttemplate="%{text}" if max(shades.shape) <= MAX_WRITTEN else "",
        hovertext=[
            [f"{name}, {other}: {text}" for other, text in zip(column_names, row, strict=True)]
            for name, row in zip(row_names, texts, strict=True)
        ],
        hoverinfo="text",
        colorscale=[[0, palette.faded(palette.LABEL, 0.04)], [1, palette.faded(palette.LABEL, 0.7)]],
        zmin=0,
        zmax=top or float(np.nanmax(shades)),
        showscale=False,
        xgap=2,
        ygap=2,
    )
    for update, names in ((figure.update_xaxes, column_names), (figure.update_yaxes, row_names)):
        places = range(0, len(names), 1 + len(names) // 30)
        update(
            tickvals=list(places), ticktext=[names[place] for place in places], showgrid=False, zeroline=False
        )
    return figure.update_yaxes(autorange="reversed", ticklabelstandoff=6)


def height(rows: int) -> int:
    return min(130 + 36 * rows, 640)


def _title(title: str, names: Sequence[str]) -> str:
    return title if len(names) <= MAX_SIDE else f"{title} (the first {MAX_SIDE} of {len(names):,})"


def by_class_and_site(
    values: Mapping[tuple[str, str], float], form: str, description: str, top: float | None = None
) -> dict[str, Any]:
    """Gives the chart's arguments. `form` is the format in which a value is written."""
    classes, sites = (list(dict.fromkeys(names)) for names in zip(*values, strict=True))
    lines = [[values.get((name, site), np.nan) for site in sites] for name in classes]
    texts = [["" if np.isnan(value) else format(value, form) for value in line] for line in lines]
    figure = heatmap(np.array(lines, float), texts, rows=("Class", classes), columns=("Site", sites), top=top)
    return {"drawing": figure, "description": description, "height": height(len(classes))}


def confusion(matrix: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """Gives the chart's arguments. `matrix` counts pictures by true class and answer."""
    shares = matrix / matrix.sum(axis=1, keepdims=True).clip(1)
    texts = [[f"{share:.0%}" if share >= 0.005 else "" for share in row] for row in shares[:MAX_SIDE]]
    figure = heatmap(shares, texts, rows=("True class", names), columns=("The model’s answer", names), top=1)
    return {"drawing": figure, "description": "Confusion matrix", "height": height(len(names))}
