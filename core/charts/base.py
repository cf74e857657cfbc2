"""What every chart starts from."""

import html
import json
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go

PLOTLY_SCRIPT = files("plotly") / "package_data" / "plotly.min.js"


def blank(x_title: str, y_title: str, spread: str = "") -> go.Figure:
    """An empty figure, to which the browser adds the fonts and colours of the light or dark theme.

    `spread` says what the error bars are. A downloaded chart shows it, because it has no caption.
    """
    axes = {"xaxis": {"title": x_title}, "yaxis": {"title": y_title}}
    return go.Figure(layout={"template": {}, "meta": {"spread": spread}, **axes})


def for_browser(drawing: go.Figure | dict[str, Any], description: str, height: int) -> dict[str, Any]:
    """The chart in the form that chart.js draws."""
    plotted = drawing if isinstance(drawing, dict) else json.loads(drawing.to_json())
    return {"figure": plotted, "description": description, "height": height}


def chart_text(text: str) -> str:
    """Escapes text for Plotly's labels, which render HTML."""
    return html.escape(text, quote=False).replace("%{", "%\u2060{")
