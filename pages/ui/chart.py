"""Plotly charts that update in place. `st.plotly_chart` remounts, which flickers and loses the zoom."""

from typing import Any

import plotly.graph_objects as go
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from ...core.charts.base import PLOTLY_SCRIPT, for_browser
from .component import component


async def _plotly_script(_: Request) -> FileResponse:
    return FileResponse(str(PLOTLY_SCRIPT), headers={"Cache-Control": "max-age=86400"})


PLOTLY_ROUTE = Route("/vendor/plotly.min.js", _plotly_script)


def show(drawing: go.Figure | dict[str, Any], *, key: str, description: str, height: int = 380) -> None:
    """A dict skips Plotly's slow checks. `description` is for screen readers."""
    data = for_browser(drawing, description, height)
    component("chart", isolate_styles=False)(key=key, data=data, height=height)
