"""Plotly charts that update in place. `st.plotly_chart` remounts, which flickers and loses the zoom."""

import json
from importlib.resources import files

import plotly.graph_objects as go
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from .component import component


async def _plotly_script(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


PLOTLY_ROUTE = Route("/vendor/plotly.min.js", _plotly_script)


def figure(x_title: str, y_title: str) -> go.Figure:
    """An empty figure. The browser supplies fonts and colours, from the light or dark theme."""
    return go.Figure(layout={"template": {}, "xaxis": {"title": x_title}, "yaxis": {"title": y_title}})


def show(drawing: go.Figure, *, key: str, description: str, height: int = 380) -> None:
    """`description` is for screen readers. Browser tests find the chart as `.st-key-KEY .js-plotly-plot`."""
    data = {"figure": json.loads(drawing.to_json()), "description": description, "height": height}
    component("chart", isolate_styles=False)(key=key, data=data, height=height)
