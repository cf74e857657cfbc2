"""Affinity against diversity, with each candidate's site accuracy as its shade."""

import plotly.graph_objects as go

from .. import palette
from ..selection.selection import Selection
from .base import blank, chart_text


def affinity_and_diversity(selection: Selection) -> go.Figure:
    figure = blank(
        "Affinity: a clean model’s accuracy under it, as a share", "Diversity: training loss, as a multiple"
    )
    hiding = {one.recipe: one.score.mean for one in selection.candidates if one.score}
    for is_probed in (True, False):
        own = [one for one in selection.characters if (one.recipe in hiding) == is_probed]
        shades = {
            "color": [hiding.get(one.recipe) for one in own],
            "colorscale": [[0, palette.faded(palette.DOMAIN, 0.1)], [1, palette.DOMAIN]],
            "colorbar": {"title": "Site<br>accuracy", "tickformat": ".0%"},
        }
        figure.add_scatter(
            x=[one.affinity for one in own],
            y=[one.diversity for one in own],
            mode="markers+text",
            # Names of several steps would cover each other, so those show only under the pointer.
            text=[
                ("✓ " if one.recipe in selection.selected else "")
                + (chart_text(one.recipe.title) if len(one.recipe.steps) == 1 else "")
                for one in own
            ],
            textposition=[
                ("top center", "bottom center", "middle left")[place % 3] for place in range(len(own))
            ],
            marker={"size": 15, "line": {"width": 1.5, "color": palette.BASELINE}}
            | (shades if is_probed and own else {"symbol": "diamond", "color": palette.PALE}),
            hovertext=[chart_text(one.recipe.title) for one in own],
            hoverinfo="text",
            cliponaxis=False,
        )
    figure.update_xaxes(tickformat=".0%")
    figure.update_yaxes(type="log", ticksuffix="×", minorloglabels="complete")
    return figure.update_layout(showlegend=False)
