"""Says where the app is, and opens it in the browser. Streamlit opens none for an `st.App`."""

import threading
import webbrowser

import streamlit as st

from ...core import hosting


def base_path() -> str:
    return hosting.as_base_path(st.get_option("server.baseUrlPath"))


def listening_on() -> str:
    return st.get_option("server.address") or hosting.EVERYWHERE[0]


def own_address() -> str:
    return hosting.own_address(listening_on(), st.get_option("server.port"), base_path())


def greet() -> None:
    """The server's socket is listening by now, so a browser that comes early only waits."""
    # A shared server has been announced already, and `streamlit run` announces its own.
    if st.get_option("logger.hideWelcomeMessage") and not hosting.limits():
        print(f"SDA Lab is at {own_address()}\nCtrl+C stops it.", flush=True)
    if not st.get_option("server.headless"):
        # With some browsers, `open` returns only when they are closed.
        threading.Thread(target=webbrowser.open, args=[f"{own_address()}/"], daemon=True).start()
