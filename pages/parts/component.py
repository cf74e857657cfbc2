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
    """NAME.js with NAME.css, if there is one. Registering again is free, and each test runtime needs it."""
    return st.components.v2.component(
        f"sda_{name}", js=source(f"{name}.js"), css=source(f"{name}.css"), isolate_styles=isolate_styles
    )
