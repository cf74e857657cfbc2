"""Plotly charts that update in place. `st.plotly_chart` remounts, which flickers and loses the zoom."""

import json
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from .component import component


async def _plotly_script(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


PLOTLY_ROUTE = Route("/vendor/plotly.min.js", _plotly_script)


def show(drawing: go.Figure | dict[str, Any], *, key: str, description: str, height: int = 380) -> None:
    """A dict skips Plotly's slow checks. `description` is for screen readers."""
    plotted = drawing if isinstance(drawing, dict) else json.loads(drawing.to_json())
    data = {"figure": plotted, "description": description, "height": height}
    component("chart", isolate_styles=False)(key=key, data=data, height=height)
