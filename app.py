"""Navigation. Start with `sda-lab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from sda_lab.core.paths import ASSETS
from sda_lab.pages.ui import chart, door, errors, navigation, serving, turns


def main() -> None:
    # A Material icon here would be fetched from Google.
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(page_title=f"{page.title} · SDA Lab")
    with turns.turn():
        page.run()


app = st.App(
    main,
    lifespan=serving.lifespan,
    routes=[chart.PLOTLY_ROUTE],
    middleware=[Middleware(door.Door)],
    on_script_error=errors.show,
)
