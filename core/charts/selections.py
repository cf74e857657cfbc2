"""The charts that show what a rule looked at."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from .. import palette
from ..scores import Score
from ..selection.findings import Weighing
from ..selection.guarded.constants import LEAST_REMOVED
from ..selection.selection import Contender, Selection, Shortlist
from .affinity import affinity_and_diversity
from .base import blank, chart_text
from .ranking import Bar, ranking

# Names of points nearer to each other than this would overlap.
NAME_ROOM = (0.4, 0.06)


def _bars(scores: Sequence[Score | None]) -> tuple[list[float | None], dict[str, object]]:
    errors = [score.standard_error if score else None for score in scores]
    return [score.mean if score else None for score in scores], {"type": "data", "array": errors}


def domain_accuracy(selection: Selection) -> go.Figure:
    figure = blank(
        "How often the site is recognised (lower is better)",
        "Candidate",
        "Whiskers are one standard error over seeds.",
    )
    candidates = selection.candidates
    scores = [candidate.score for candidate in candidates]
    means, errors = _bars(scores)
    titles = [chart_text(candidate.recipe.title) for candidate in candidates]
    colours = [
        palette.SELECTED
        if one.recipe in selection.paper_selected
        else palette.LABEL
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


def trade_off(selection: Selection) -> go.Figure:
    findings = selection.findings
    figure = blank(
        "Class signal lost",
        "Site signal removed",
        "Whiskers are one standard error, over seeds and pictures.",
    )
    alone, tried = (findings.alone, findings.tried) if findings else ((), ())
    chosen = [findings.chosen] if findings and findings.chosen else []
    names = _names([*chosen, *sorted(alone, key=lambda one: -one.removed)])
    for name, points, marker in (
        ("Other strengths and combinations", tried, {"color": palette.BASELINE, "size": 8, "opacity": 0.6}),
        ("Candidates", alone, {"color": palette.LABEL, "size": 12}),
        ("Selected", chosen, {"color": palette.SELECTED, "size": 22, "symbol": "star"}),
    ):
        whisker = {"type": "data", "thickness": 1, "width": 0, "color": marker["color"]}
        figure.add_scatter(
            x=[one.lost for one in points],
            y=[one.removed for one in points],
            error_x=whisker | {"array": [one.lost_error for one in points]},
            error_y=whisker | {"array": [one.removed_error for one in points]},
            mode="markers+text",
            text=[names.pop(one, "") if points is chosen or one not in chosen else "" for one in points],
            # The selected recipe's stronger variants lie just to its right.
            textposition="bottom right" if points is chosen else "middle right",
            hovertext=[
                f"{chart_text(one.recipe.title)}: {one.removed:z.0%} removed, {one.lost:z.0%} lost"
                for one in points
            ],
            hoverinfo="text",
            marker=marker,
            name=name,
            cliponaxis=False,
        )
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"dash": "dash", "width": 1.5}, opacity=0.7)
    figure.add_annotation(x=0.8, y=0.4, text="costs more<br>than it hides", showarrow=False, opacity=0.75)
    lowest = min([-0.06, *(min(one.removed, one.lost) - 0.03 for one in alone)])
    figure.update_layout(showlegend=True, legend_traceorder="reversed")
    return figure.update_xaxes(range=[max(lowest, -0.2), 1], tickformat=".0%").update_yaxes(
        range=[max(lowest, -0.5), 1.06], tickformat=".0%"
    )


def _names(points: list[Weighing]) -> dict[Weighing, str]:
    """Names the points that have room for it. Earlier points take precedence."""
    named: dict[Weighing, str] = {}
    for one in points:
        is_crowded = any(
            abs(one.lost - other.lost) < NAME_ROOM[0] and abs(one.removed - other.removed) < NAME_ROOM[1]
            for other in named
        )
        if not is_crowded and max(one.removed, one.lost) > LEAST_REMOVED / 3:
            named[one] = chart_text(f" {one.recipe.title}")
    return named


def shortlist(selection: Selection) -> go.Figure:
    listed = selection.shortlist or Shortlist()
    has_several = len({one.model for one in listed.contenders}) > 1
    bars = [
        Bar(
            _label(one, has_several),
            f"{one.recipe.title}, with the {one.model}",
            one.accuracy,
            one.error,
            _colour(one),
        )
        for one in listed.contenders
    ]
    return ranking("Balanced accuracy on pictures that were left out", bars, listed.guessing)


def _colour(contender: Contender) -> str:
    if contender.is_selected:
        return palette.SELECTED
    return palette.LABEL if contender.recipe.steps else palette.BASELINE


def _label(contender: Contender, with_model: bool) -> str:
    title = contender.recipe.short_title
    name = f"<b>✓ {chart_text(title)}</b>" if contender.is_selected else chart_text(title)
    return f"{name}<br><sup>{chart_text(contender.model)}</sup>" if with_model else name


class Chart(NamedTuple):
    draw: Callable[[Selection], go.Figure]
    description: str
    # This is the height in pixels that the chart's rows need.
    room: Callable[[Selection], int] = lambda selection: 30 * len(selection.candidates)

    def of(self, selection: Selection) -> dict[str, Any]:
        """The arguments with which a page or a report shows it."""
        height = max(340, 100 + self.room(selection))
        return {"drawing": self.draw(selection), "description": self.description, "height": height}


# A rule's evidence names its chart by one of these keys.
CHARTS = {
    "domain_accuracy": Chart(
        domain_accuracy, "How often the site is recognised under each candidate augmentation"
    ),
    "shortlist": Chart(
        shortlist,
        "Accuracy of each candidate on left-out sites",
        lambda selection: 36 * len(selection.shortlist.contenders) if selection.shortlist else 0,
    ),
    "affinity": Chart(affinity_and_diversity, "Each candidate’s affinity, diversity and site accuracy"),
    "trade_off": Chart(trade_off, "Site signal removed against class signal lost"),
}
