"""What every chart starts from."""

import html

import plotly.graph_objects as go


def blank(x_title: str, y_title: str) -> go.Figure:
    """The browser supplies fonts and colours, from the light or dark theme."""
    return go.Figure(layout={"template": {}, "xaxis": {"title": x_title}, "yaxis": {"title": y_title}})


def chart_text(text: str) -> str:
    """For Plotly's labels, which render HTML."""
    return html.escape(text, quote=False).replace("%{", "%\u2060{")
