"""A table of figures as a chart, and as HTML."""

import html
import textwrap

import plotly.graph_objects as go

from .. import palette
from ..experiments.methods import METHODS
from ..tables import Cell, Row, Table, source
from .base import blank, chart_text

ON_A_BAR = {"symbol": "diamond", "size": 10, "color": "white", "line": {"width": 2, "color": "#222"}}


def as_html(table: Table) -> str:
    header, *lines = ([html.escape(text) for text in line] for line in table.lines())
    head = "".join(f'<th scope="col">{text}</th>' for text in header)
    body, above = [], None
    for row, (title, *cells) in zip(table.shown_rows, lines, strict=True):
        kind = source(row) + (" repeated" if title == above else "")
        data = "".join(f"<td>{text or '–'}</td>" for text in cells)
        body.append(f'<tr class="{kind}"><th scope="row"><span>{title}</span></th>{data}</tr>')
        above = title
    whole = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table>"
    return f'<div class="sda-table" tabindex="0">{whole}</div>'


def figure_of(table: Table, across: str) -> go.Figure:
    """Measured figures are bars or solid lines, and published ones are hollow diamonds."""
    titles = list(dict.fromkeys(row.title for row in table.rows))
    # A lone group of bars has room for their names, which is easier to read than a legend.
    is_lone = len(table.columns) == 1
    figure = blank(
        f"{across}: {chart_text(table.columns[0])}" if is_lone else across,
        table.measure.removesuffix(" on the left-out site"),
        chart_text(table.caption),
    )
    drawn = [row for row in table.rows if any(cell.value is not None for cell in row.cells)]
    measured = {row.title for row in drawn if not row.is_published}
    for row in drawn:
        known = METHODS[row.method].colour if row.method in METHODS else palette.FIGURE_5.get(row.method)
        colour = known or palette.series(titles.index(row.title))
        trace = _trace(table, row, colour, len(titles), row.title in measured)
        figure.add_trace(trace.update(x=[_wrapped(row.title)], offsetgroup="") if is_lone else trace)
    if any(row.is_published and row.title in measured for row in drawn):
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=ON_A_BAR, name="Published")
    places = [*map(_wrapped, titles)] if is_lone else [*map(chart_text, table.columns)]
    _draw_guessing(figure, table, len(places) if is_lone else 1)
    figure.update_layout(showlegend=not is_lone, scattermode="group", barmode="group")
    figure.update_xaxes(type="category", categoryarray=places, range=[-0.5, len(places) - 0.5])
    if table.is_share:
        figure.update_yaxes(range=[0, 1.03], tickformat=".0%")
    else:
        figure.update_layout(scattergap=0.7)  # This gap just keeps the whiskers apart.
        # Plotly starts the axis of grouped lines at zero, as it does for bars, so the range is set here.
        reaches = [
            (cell.value, cell.error or 0) for row in drawn for cell in row.cells if cell.value is not None
        ]
        low, high = min(value - error for value, error in reaches), max(map(sum, reaches))
        figure.update_yaxes(range=[low - 0.1 * abs(low), high * 1.03])
    return figure


def _whiskers(cell: Cell) -> tuple[float | None, float | None]:
    if cell.interval and cell.value is not None:
        return cell.interval[1] - cell.value, cell.value - cell.interval[0]
    return cell.error, cell.error


def _draw_guessing(figure: go.Figure, table: Table, width: int) -> None:
    """Each column's level is a dashed line across its bars, which together take `width` places."""
    levels = [(place, level) for place, level in enumerate(table.guessing) if level is not None]
    for place, level in levels:
        line = {"dash": "dash", "width": 2}
        figure.add_shape(
            type="line", x0=place - 0.48, x1=place + width - 0.52, y0=level, y1=level, line=line, opacity=1
        )
    for place, level in levels[:1]:
        figure.add_annotation(
            x=place - 0.48, y=level, text="guessing", showarrow=False, xanchor="left", yanchor="bottom"
        )


def _wrapped(title: str) -> str:
    """Without line breaks, Plotly would tilt the names of many methods, and squeeze the bars."""
    return "<br>".join(map(chart_text, textwrap.wrap(title, 16)))


def _trace(table: Table, row: Row, colour: str, series: int, has_ours: bool) -> go.Bar | go.Scatter:
    name = chart_text(row.title)
    common = {
        "x": list(map(chart_text, table.columns)),
        "y": [cell.value for cell in row.cells],
        "name": name,
        "legendgroup": name,
        "offsetgroup": name,
        "hovertext": [f"{name}, {source(row)}: {chart_text(table.text_of(cell))}" for cell in row.cells],
        "hoverinfo": "text",
    }
    above, below = zip(*map(_whiskers, row.cells), strict=True)
    errors = {"type": "data", "array": above, "arrayminus": below, "symmetric": False}
    if row.is_published:
        hollow = {"symbol": "diamond-open", "size": 11, "color": colour, "line": {"width": 3}}
        marker = ON_A_BAR if table.is_share and has_ours else hollow
        common["name"] = f"{name}, published"
        return go.Scatter(**common, mode="markers", marker=marker, showlegend=not has_ours)
    if not table.is_share:
        return go.Scatter(
            **common, error_y=errors, mode="lines+markers", line={"color": colour, "width": 2.5}
        )
    has_room = series * len(table.columns) <= 18
    texts = [f"{cell.value:.1%}" if has_room and cell.value is not None else "" for cell in row.cells]
    # A low line for guessing would strike out a figure at the foot of a bar.
    anchor = "middle" if any(level and level < 0.15 for level in table.guessing) else "start"
    label = {"text": texts, "textposition": "inside", "insidetextanchor": anchor, "textfont_color": "#111"}
    return go.Bar(**common, **label, error_y=errors, marker_color=colour)
