"""The charts of a run's report."""

from collections.abc import Sequence
from statistics import fmean

import plotly.graph_objects as go

from ...core.experiments.methods import METHODS
from ...core.experiments.report import Selection, Training
from ...core.experiments.trial import CurvePoint
from ...core.selection.scores import Score
from . import chart, palette
from .text import chart_text


def _bars(scores: Sequence[Score | None]) -> tuple[list[float | None], dict[str, object]]:
    errors = [score.standard_error if score else None for score in scores]
    return [score.mean if score else None for score in scores], {"type": "data", "array": errors}


def domain_accuracy(selection: Selection) -> go.Figure:
    figure = chart.figure("Domain accuracy (lower hides the domain better)", "Candidate")
    candidates = selection.candidates
    scores = [candidate.score for candidate in candidates]
    means, errors = _bars(scores)
    titles = [chart_text(candidate.recipe.title) for candidate in candidates]
    colours = [
        palette.SELECTED
        if one.recipe in selection.paper_selected
        else palette.DOMAIN
        if one.recipe.steps
        else palette.BASELINE
        for one in candidates
    ]
    figure.add_bar(
        x=means,
        y=[
            f"<b>✓ {title}</b>" if one.recipe in selection.paper_selected else title
            for one, title in zip(candidates, titles, strict=True)
        ],
        orientation="h",
        error_x=errors,
        marker_color=colours,
        text=[f"{score.mean:.0%}" if score else "" for score in scores],
        textposition="inside",
        insidetextanchor="start",
        textfont_color="#111",
        hovertext=[
            f"{one.score} over {len(one.accuracies)} of {selection.seeds} seeds" for one in candidates
        ],
        hoverinfo="y+text",
    )
    figure.add_vline(selection.chance, line_dash="dash", line_width=2, opacity=1)
    figure.add_annotation(
        x=selection.chance, y=1, yref="paper", yanchor="bottom", text="chance", showarrow=False
    )
    figure.update_xaxes(range=[0, 1.01], tickformat=".0%")
    figure.update_yaxes(type="category", range=[len(candidates) - 0.5, -0.5], ticklabelstandoff=6, dtick=1)
    return figure


def learning_curves(trainings: Sequence[Training], *, unseen: bool = True, seen: bool = True) -> go.Figure:
    """Means over seeds, on the unseen domain, the training domains, or both, with their standard error."""
    lengths = {point.epochs for training in trainings for curve in training.curves for point in curve}
    in_epochs = len(lengths) == 1
    across = "Epoch (one pass over the training images)" if in_epochs else "Share of the training done"
    figure = chart.figure(across, "Accuracy on the label")
    for training in trainings:
        at: dict[float, list[CurvePoint]] = {}
        for point in sorted(
            (point for curve in training.curves for point in curve), key=lambda one: one.epoch
        ):
            at.setdefault(point.epoch if in_epochs else point.epoch / point.epochs, []).append(point)
        steps, colour = list(at), palette.METHODS[training.method]
        main = [
            Score.of([one.held_out if unseen else one.validation for one in points]) for points in at.values()
        ]
        upper, lower = ([one.mean + sign * (one.standard_error or 0) for one in main] for sign in (1, -1))
        line = {"mode": "lines", "yhoverformat": ".1%", "legendgroup": training.method}
        figure.add_scatter(
            x=steps + steps[::-1],
            y=upper + lower[::-1],
            fill="toself",
            fillcolor=palette.faded(colour, 0.22),
            mode="none",
            hoverinfo="skip",
            showlegend=False,
            legendgroup=training.method,
        )
        figure.add_scatter(
            **line,
            x=steps,
            y=[one.mean for one in main],
            name=METHODS[training.method].title,
            line={"color": colour, "width": 3.5},
        )
        if unseen and seen:
            figure.add_scatter(
                **line,
                x=steps,
                y=[fmean(point.validation for point in points) for points in at.values()],
                name="on the training domains",
                line={"color": colour, "width": 2, "dash": "dot"},
                showlegend=False,
            )
    figure.update_layout(showlegend=True, hovermode="x unified")
    figure.update_yaxes(tickformat=".0%", autorangeoptions={"maxallowed": 1.005})
    figure.update_xaxes(rangemode="tozero", tickformat="" if in_epochs else ".0%")
    return figure
