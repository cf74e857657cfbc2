"""The learning curves of a run."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean

import plotly.graph_objects as go

from .. import palette
from ..experiments.methods import method_of
from ..results.report import Training
from ..scores import Score
from ..trials.final import CurvePoint
from .base import blank


def learning_curves(trainings: Sequence[Training], *, unseen: bool = True, seen: bool = True) -> go.Figure:
    """Means over seeds, on the left-out site, the training sites, or both, with their standard error."""
    every = [point for training in trainings for curve in training.curves for point in curve]
    in_epochs, is_balanced = len({one.epochs for one in every}) == 1, all(one.balanced for one in every)
    across = "Epoch (one pass over the training pictures)" if in_epochs else "Share of the training done"
    figure = blank(across, "Balanced accuracy" if is_balanced else "Accuracy")

    def accuracy(point: CurvePoint, on_unseen: bool) -> float:
        both = point.balanced if is_balanced and point.balanced else (point.validation, point.held_out)
        return both[1 if on_unseen else 0]

    for training in trainings:
        at: dict[float, list[CurvePoint]] = {}
        for point in sorted(chain(*training.curves), key=lambda one: one.epoch):
            at.setdefault(point.epoch if in_epochs else point.epoch / point.epochs, []).append(point)
        steps, colour = list(at), method_of(training.method).colour
        main = [Score.of([accuracy(one, unseen) for one in points]) for points in at.values()]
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
            name=method_of(training.method).title,
            line={"color": colour, "width": 3.5},
        )
        if unseen and seen:
            figure.add_scatter(
                **line,
                x=steps,
                y=[fmean(accuracy(point, False) for point in points) for points in at.values()],
                name="on the training sites",
                line={"color": colour, "width": 2, "dash": "dot"},
                showlegend=False,
            )
    if any(len(training.curves) > 1 for training in trainings):
        # This empty trace names the bands in the legend, so that they are explained wherever the chart goes.
        swatch = {"symbol": "square", "size": 14, "color": palette.faded(palette.BASELINE, 0.4)}
        figure.add_scatter(
            x=[None], y=[None], mode="markers", marker=swatch, name="± one standard error over repeats"
        )
    for level in [one.balanced.guessing for one in trainings if one.balanced and is_balanced][:1]:
        figure.add_hline(level, line_dash="dash", line_width=1.5, opacity=0.8, annotation_text="guessing")
    figure.update_layout(showlegend=True, hovermode="x unified")
    figure.update_yaxes(tickformat=".0%", autorangeoptions={"maxallowed": 1.005})
    figure.update_xaxes(rangemode="tozero", tickformat="" if in_epochs else ".0%")
    return figure
