"""Accuracies as bars, one below the other, beside guessing."""

from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from .base import blank, chart_text


class Bar(NamedTuple):
    # The label is Plotly's HTML, and the hint plain text.
    label: str
    hint: str
    accuracy: float | None
    error: float | None
    colour: str


def ranking(title: str, bars: Sequence[Bar], guessing: float | None, over: str = "pictures") -> go.Figure:
    figure, places = blank(title, "", f"Whiskers are one standard error over {over}."), list(range(len(bars)))
    figure.add_bar(
        x=[one.accuracy for one in bars],
        y=places,
        orientation="h",
        error_x={"type": "data", "array": [one.error for one in bars]},
        marker_color=[one.colour for one in bars],
        text=["" if one.accuracy is None else f"{one.accuracy:.0%}" for one in bars],
        textposition="inside",
        # A low line for guessing would strike out a figure at the foot of a bar.
        insidetextanchor="middle" if guessing and guessing < 0.2 else "start",
        textfont_color="#111",
        hovertext=[chart_text(one.hint) for one in bars],
        hoverinfo="text",
    )
    if guessing:
        figure.add_vline(guessing, line_dash="dash", line_width=2, opacity=1)
        figure.add_annotation(
            x=guessing, y=1, yref="paper", yanchor="bottom", text="guessing", showarrow=False
        )
    figure.update_xaxes(range=[0, 1.01], tickformat=".0%")
    return figure.update_yaxes(
        tickvals=places,
        ticktext=[one.label for one in bars],
        range=[len(bars) - 0.5, -0.5],
        ticklabelstandoff=6,
        showgrid=False,
        zeroline=False,
    )
