"""Navigation. Start with `sda-lab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from sda_lab.core.paths import ASSETS
from sda_lab.pages.parts import navigation
from sda_lab.pages.server import access, errors, lifespan, page_queue, served_files


def main() -> None:
    # A Material icon here would be fetched from Google.
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(page_title=f"{page.title} · SDA Lab")
    with page_queue.turn():
        page.run()


app = st.App(
    main,
    lifespan=lifespan.lifespan,
    routes=served_files.ROUTES,
    middleware=[Middleware(access.AccessCheck)],
    on_script_error=errors.show,
)
