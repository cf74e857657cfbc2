"""The list of pages. Their addresses are public: links to them must keep working."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import streamlit as st

from .component import component


class Entry(NamedTuple):
    title: str
    icon: str
    # The link to the next page says this about what it does with this page's graph, images or recipe.
    onward: str = ""


# Each page's address is also the name of its module. The first is the home page, at "/".
PAGES = {
    "start": Entry("Start", "home"),
    "lessons": Entry("Lessons", "school"),
    "graph": Entry("Causal graph", "account_tree", "simulate this graph"),
    "simulator": Entry("Simulator", "show_chart", "leave the graph for real images"),
    "data": Entry("Data", "photo_library", "try augmentations on these images"),
    "augmentations": Entry("Augmentations", "auto_fix_high", "let SDA choose for these images"),
    "select": Entry("Run SDA", "play_circle", "compare SDA with other methods on these images"),
    "compare": Entry("Compare", "leaderboard", "see whether the paper’s figures hold up"),
    "paper": Entry("Paper", "article"),
    "runs": Entry("Runs", "history"),
}


def module(address: str) -> ModuleType:
    """A page's module. It is imported when first needed, so that no page waits for another's libraries."""
    return import_module(f"..{address}", __package__)


def page(address: str) -> st.Page:
    """The page at this address, as `st.switch_page` and `st.page_link` take it."""
    entry = PAGES[address]

    def render() -> None:
        place = [address, *(st.query_params.get(name, "") for name in ("lesson", "step", "run"))]
        component("frame", isolate_styles=False)(key="frame", data=" ".join(place))
        module(address).render()
        if entry.onward:
            onward([*PAGES][[*PAGES].index(address) + 1], entry.onward)

    is_home = address == next(iter(PAGES))
    return st.Page(
        render, title=entry.title, icon=f":material/{entry.icon}:", url_path=address, default=is_home
    )


def onward(address: str, doing: str, query: dict[str, str] | None = None) -> None:
    """The link that ends a page."""
    with st.container(horizontal_alignment="right", key="onward"):
        st.page_link(
            page(address),
            label=f"Next: {doing}",
            icon=":material/arrow_forward:",
            icon_position="right",
            query_params=query,
        )


def pages() -> list[st.Page]:
    return [page(address) for address in PAGES]
