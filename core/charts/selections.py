"""The charts that show what a rule looked at."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import plotly.graph_objects as go

from .. import palette
from ..augment.recipe import Recipe
from ..selection.findings import Weighing
from ..selection.guarded.constants import LEAST_REMOVED
from ..selection.selection import Selection, Shortlist
from .affinity import affinity_and_diversity
from .base import blank, chart_text
from .ranking import Bar, ranking

# Names of points nearer to each other than this would overlap.
NAME_ROOM = (0.4, 0.06)


def domain_accuracy(selection: Selection) -> go.Figure:
    bars = []
    for one in selection.candidates:
        label, colour = _look(one.recipe, one.recipe.title, one.recipe in selection.paper_selected)
        hint = f"{one.recipe.title}: {one.score} over {len(one.accuracies)} of {selection.seeds} repeats"
        mean, error = (one.score.mean, one.score.standard_error) if one.score else (None, None)
        bars.append(Bar(label, hint, mean, error, colour))
    return ranking(
        "How often the site is recognised (lower is better)", bars, selection.chance, over="repeats"
    )


def shortlist(selection: Selection) -> go.Figure:
    listed, bars = selection.shortlist or Shortlist(), []
    has_several = len({one.model for one in listed.contenders}) > 1
    for one in listed.contenders:
        label, colour = _look(one.recipe, one.recipe.short_title, one.is_selected)
        label += f"<br><sup>{chart_text(one.model)}</sup>" if has_several else ""
        bars.append(Bar(label, f"{one.recipe.title}, with the {one.model}", one.accuracy, one.error, colour))
    return ranking("Balanced accuracy on pictures that were left out", bars, listed.guessing)


def _look(recipe: Recipe, title: str, is_selected: bool) -> tuple[str, str]:
    """The label and the colour of a candidate's bar."""
    if is_selected:
        return f"<b>✓ {chart_text(title)}</b>", palette.SELECTED
    return chart_text(title), palette.LABEL if recipe.steps else palette.BASELINE


def trade_off(selection: Selection) -> go.Figure:
    findings = selection.findings
    figure = blank(
        "Class signal lost",
        "Site signal removed",
        "Whiskers are one standard error, over repeats and pictures.",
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


class Chart(NamedTuple):
    draw: Callable[[Selection], go.Figure]
    description: str
    # This is the height in pixels that the chart's rows need.
    room: Callable[[Selection], int] = lambda selection: 30 * len(selection.candidates)

    def of(self, selection: Selection) -> dict[str, Any]:
        """The arguments with which a page or a report shows it."""
        height = max(340, 100 + self.room(selection))
        drawing = json.loads(_drawn(self.draw, selection.model_dump_json()))
        return {"drawing": drawing, "description": self.description, "height": height}


@lru_cache(maxsize=16)
def _drawn(draw: Callable[[Selection], go.Figure], selection: str) -> str:
    """Plotly builds a figure slowly, and a whole class may be watching the same one fill."""
    return draw(Selection.from_json(selection)).to_json()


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
