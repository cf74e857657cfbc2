"""Streamlit's elements, in the ways that every page uses them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.errors import LabError
from .text import plain


def slot() -> DeltaGenerator:
    """A place for what comes and goes, such as a warning.

    Streamlit rebuilds whatever changes its position on a page, so that a chart flickers and tabs jump back to
    the first. This container is there even when it is empty, so what follows it keeps its position.
    """
    return st.container()


def row(**options: Any) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", **options)


def fold(label: str, key: str, **options: Any) -> DeltaGenerator | None:
    """An expander, which is given only while it is open, so that nobody waits for what is folded away."""
    box = st.expander(label, key=key, on_change="rerun", **options)
    return box if box.open else None


def menu(label: str, icon: str | None, key: str) -> DeltaGenerator | None:
    """A popover, which is given only while it is open."""
    box = st.popover(label, icon=icon and f":material/{icon}:", key=key, on_change="rerun")
    return box.container(width=420) if box.open else None


def choose(label: str, titles: Mapping[Any, str], **options: Any) -> Any:
    """A select box that shows the titles, and gives the key of the chosen one."""
    return st.selectbox(label, titles, format_func=lambda name: titles.get(name, name), **options)


def start(label: str, **options: Any) -> bool:
    """The button that sets a page's work going."""
    return st.button(label, type="primary", icon=":material/play_arrow:", **options)


def download(label: str, content: Any, file_name: str, **options: Any) -> None:
    options.setdefault("on_click", "ignore")
    st.download_button(label, content, file_name, icon=":material/download:", **options)


def progress(share: float, text: str) -> None:
    st.progress(min(max(share, 0.0), 1.0), plain(text))


def link_to_copy(query: Mapping[str, Any]) -> None:
    """Shows the present page's address with these parameters."""
    st.code(f"{st.context.url or ''}?{urlencode(query)}", language=None)


@contextmanager
def problems(show: Callable[[str], object] = st.error, opening: str = "") -> Iterator[None]:
    """A LabError ends the block, and is shown in its place."""
    try:
        yield
    except LabError as error:
        show(plain(f"{opening} {error}"))
