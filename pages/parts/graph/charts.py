"""The simulator's figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ....core import palette
from ....core.causal import invariance
from ....core.causal.samples import Cloud
from ....core.causal.scm import Settings
from ....core.causal.simulation import Estimate, Simulation
from ....core.charts.base import blank, chart_text

MAX_POINTS = 1500
DAMAGE_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x")
BASELINES = {
    "erm": ("No augmentation", palette.BASELINE, "dash"),
    "label_features_only": ("Class’s features only", palette.LABEL, "dash"),
    "erm_without_interventions": ("Without the intervention", palette.WARNING, "longdashdot"),
    "augmented_as_marked": ("Augmented as marked", palette.SELECTED, "longdashdot"),
}
INVARIANT_DASHES = ("dot", "longdash", "dashdot")
EXACT = "Exact, with endless data"


def spread(settings: Settings) -> str:
    return f"Whiskers and any bands are one standard error over {settings.repeats:,} repeats."


def _errors(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {"array": [one.standard_error for one in estimates], "color": colour, "thickness": 1.3, "width": 3}


def _curve(
    name: str, x: Sequence[float], estimates: Sequence[Estimate], colour: str, **more: Any
) -> dict[str, Any]:
    return {
        "name": name,
        "x": x,
        "y": [one.mean for one in estimates],
        "error_y": _errors(estimates, colour),
        "mode": "lines+markers",
        "line": {"color": colour, "width": 2.5},
        "hovertemplate": "%{y:.3g} ± %{error_y.array:.2g} (standard error)",
        **more,
    }


def _exact(x: Sequence[float | None], y: Sequence[float | None], colour: str, **more: Any) -> dict[str, Any]:
    marker = {"symbol": "circle-open", "size": 14, "color": colour, "line": {"width": 1}}
    return dict(name=EXACT, x=x, y=y, mode="markers", marker=marker, hovertemplate="%{y:.3g}", **more)


def _level(
    name: str, ends: Sequence[float], estimate: Estimate, colour: str, dash: str
) -> list[dict[str, Any]]:
    """A baseline across the chart, in a band of one standard error."""
    low, high = estimate.mean - estimate.standard_error, estimate.mean + estimate.standard_error
    shared = {"mode": "lines", "hoverinfo": "skip", "legendgroup": name}
    band = {"fill": "toself", "fillcolor": palette.faded(colour, 0.13), "showlegend": False}
    line = {"color": colour, "dash": dash}
    return [
        {"x": [*ends, *ends[::-1]], "y": [low, low, high, high], "line": {"width": 0}, **band, **shared},
        {"name": name, "x": ends, "y": [estimate.mean] * 2, "line": line, **shared},
    ]


def figure_5(
    simulation: Simulation, chosen: Mapping[str, invariance.Chosen], *, exact: bool
) -> dict[str, Any]:
    """Gives plain data, because Plotly's checks of so many traces would add a fifth to a slider's wait."""
    grid = simulation.grid
    steps, damages = (sorted(set(counts)) for counts in zip(*grid, strict=True))
    traces, span = [], [-0.2, steps[-1] + 0.2]
    for key, score in simulation.baselines().items():
        name, colour, dash = BASELINES[key]
        traces += _level(name, span, score.test, colour, dash)
    for (key, one), dash in zip(chosen.items(), INVARIANT_DASHES, strict=False):
        traces += _level(invariance.TITLES[key], span, one.score.test, palette.BASELINE, dash)
    for damaged, colour, symbol in zip(damages, palette.DAMAGE, DAMAGE_SYMBOLS, strict=False):
        scores = [grid[step, damaged] for step in steps]
        marker = {"symbol": symbol, "size": 8}
        group = {"legend": "legend2", "legendgroup": str(damaged)}
        traces.append(
            _curve(str(damaged), steps, [one.test for one in scores], colour, marker=marker, **group)
        )
        if exact:
            traces.append(_exact(steps, [one.exact for one in scores], colour, showlegend=False, **group))
    if exact:
        # This empty trace gives the exact answer a single entry in the legend.
        traces.append(_exact([None], [None], palette.BASELINE))
    layout = blank(
        "Dimensions of the site’s features augmented",
        "Error at a new site (test MSE)",
        spread(simulation.settings),
    ).to_dict()["layout"]
    layout["xaxis"] |= {"tickvals": steps, "zeroline": False}
    side = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "tracegroupgap": 2}
    layout["legend"] = {"traceorder": "normal"}
    layout["legend2"] = {"title": {"text": "Class<br>dimensions<br>damaged"}, **side}
    return {"data": traces, "layout": layout}


def by_strength(simulation: Simulation, *, exact: bool) -> go.Figure:
    strengths, scores = list(simulation.by_strength), list(simulation.by_strength.values())
    ends = [strengths[0], strengths[-1]]
    traces = []
    for key in ("erm", "label_features_only"):
        name, colour, dash = BASELINES[key]
        traces += _level(name, ends, simulation.baselines()[key].test, colour, dash)
    traces.append(_curve("Test, at a new site", strengths, [one.test for one in scores], palette.SELECTED))
    training = [one.training for one in scores]
    traces.append(_curve("Training", strengths, training, palette.PALE, marker={"symbol": "square"}))
    if exact:
        traces.append(_exact(strengths, [one.exact for one in scores], palette.SELECTED))
    figure = blank(
        "Strength of the augmentation (± range of the noise)", "Error (MSE)", spread(simulation.settings)
    )
    return figure.add_traces(traces).update_layout(
        xaxis={"type": "log", "dtick": 1}, legend={"traceorder": "normal"}
    )


def reliance(simulation: Simulation) -> go.Figure:
    of_domain = simulation.features.of_domain
    names = [
        f"{chart_text(name)}<br>({'from the site' if name in of_domain else 'not from the site'})"
        for name in simulation.features.gains
    ]
    figure = blank("Feature", "Pull on the prediction (s.d.)", spread(simulation.settings))
    for label, score, colour in (
        ("Without the intervention", simulation.without_interventions, palette.WARNING),
        ("No augmentation", simulation.erm, palette.BASELINE),
        ("Augmented", simulation.augmented, palette.SELECTED),
    ):
        if score:
            means, errors = zip(*simulation.reliance(score).values(), strict=True)
            figure.add_bar(
                name=label,
                x=names,
                y=means,
                error_y={"array": errors},
                marker_color=colour,
                yhoverformat=".3g",
            )
    return figure.update_layout(xaxis_type="category")


def scatter(cloud: Cloud, across: str, up: str) -> go.Figure:
    colour = palette.WARNING if cloud.tied else palette.SELECTED
    figure = blank(chart_text(across), chart_text(up))
    x, y = (values[:MAX_POINTS].round(3).tolist() for values in (cloud.across, cloud.up))
    marker = {"color": palette.faded(colour, 0.4), "size": 5}
    figure.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip")
    if cloud.correlation is not None:
        ends = np.array([min(x), max(x)])
        trend = np.polyval(np.polyfit(cloud.across, cloud.up, 1), ends)
        figure.add_shape(type="line", x0=ends[0], x1=ends[1], y0=trend[0], y1=trend[1], line_width=3)
    return figure.update_layout(showlegend=False, margin={"t": 10})
