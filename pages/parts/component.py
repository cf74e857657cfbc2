"""Our own browser components, from assets/components."""

from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from ...core.paths import ASSETS


@cache
def source(file_name: str) -> str | None:
    path = ASSETS / "components" / file_name
    return path.read_text(encoding="utf-8") if path.exists() else None


def component(name: str, *, isolate_styles: bool = True) -> ComponentRenderer:
    """The component in NAME.js, styled by NAME.css if there is one.

    It is registered on every call, which costs nothing, because each test's runtime starts without it.
    """
    return st.components.v2.component(
        f"sda_{name}", js=source(f"{name}.js"), css=source(f"{name}.css"), isolate_styles=isolate_styles
    )
