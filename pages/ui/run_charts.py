"""The charts of a run's report."""

from collections.abc import Sequence
from statistics import fmean

import plotly.graph_objects as go

from ...core.experiments.report import Fold, Selection, Training
from ...core.experiments.spec import METHODS
from ...core.selection.scores import Score
from . import chart, palette
from .text import chart_text

METHOD_COLOURS = {"erm": palette.BASELINE, "sda": palette.SELECTED, "recipe": palette.LABEL}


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


def learning_curves(trainings: Sequence[Training]) -> go.Figure:
    """Each line is the mean over seeds; the band around the unseen domain's is its standard error."""
    figure = chart.figure("Epoch (one pass over the training images)", "Accuracy on the label")
    for training in trainings:
        colour = METHOD_COLOURS[training.method]
        epochs = sorted({point.epoch for curve in training.curves for point in curve})
        at = [
            [point for curve in training.curves for point in curve if point.epoch == epoch]
            for epoch in epochs
        ]
        unseen = [Score.of([point.held_out for point in points]) for points in at]
        upper, lower = ([one.mean + sign * (one.standard_error or 0) for one in unseen] for sign in (1, -1))
        figure.add_scatter(
            x=epochs + epochs[::-1],
            y=upper + lower[::-1],
            fill="toself",
            fillcolor=palette.faded(colour, 0.22),
            mode="none",
            hoverinfo="skip",
            showlegend=False,
        )
        line = {"x": epochs, "mode": "lines", "yhoverformat": ".1%", "legendgroup": training.method}
        figure.add_scatter(
            **line,
            y=[one.mean for one in unseen],
            name=METHODS[training.method],
            line={"color": colour, "width": 3.5},
        )
        figure.add_scatter(
            **line,
            y=[fmean(point.validation for point in points) for points in at],
            name="on the training domains",
            line={"color": colour, "width": 2, "dash": "dot"},
            showlegend=False,
        )
    figure.update_layout(showlegend=True, hovermode="x unified")
    figure.update_yaxes(tickformat=".0%", autorangeoptions={"maxallowed": 1.005})
    figure.update_xaxes(rangemode="tozero")
    return figure


def by_held_out(folds: Sequence[Fold], methods: Sequence[str]) -> go.Figure:
    figure = chart.figure("Held-out domain", "Accuracy on that domain")
    for method in methods:
        scores = [next((one.score for one in fold.trainings if one.method == method), None) for fold in folds]
        means, errors = _bars(scores)
        figure.add_bar(
            x=[chart_text(fold.held_out_title) for fold in folds],
            y=means,
            error_y=errors,
            name=METHODS[method],
            marker_color=METHOD_COLOURS[method],
            text=[f"{score.mean:.1%}" if score else "" for score in scores],
            textposition="inside",
            insidetextanchor="start",
            textfont_color="#111",
            hoverinfo="x+text+name",
        )
    figure.update_layout(showlegend=True)
    figure.update_xaxes(type="category", range=[-0.5, len(folds) - 0.5])
    figure.update_yaxes(range=[0, 1.01], tickformat=".0%")
    return figure
