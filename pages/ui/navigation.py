"""The list of pages. Their addresses are public: links to them must keep working."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import streamlit as st


class Entry(NamedTuple):
    title: str
    icon: str


# Each is also the name of its module. The first is the home page, at "/".
PAGES = {
    "start": Entry("Start", "home"),
    "lessons": Entry("Lessons", "school"),
    "select": Entry("Run SDA", "play_circle"),
    "graph": Entry("Causal graph", "account_tree"),
    "simulator": Entry("Simulator", "show_chart"),
    "data": Entry("Data", "photo_library"),
    "augmentations": Entry("Augmentations", "auto_fix_high"),
    "compare": Entry("Compare", "leaderboard"),
    "paper": Entry("Paper", "article"),
    "runs": Entry("Runs", "history"),
}


def module(address: str) -> ModuleType:
    """Imported when first needed, so that no page waits for another's libraries."""
    return import_module(f"..{address}", __package__)


def page(address: str) -> st.Page:
    """For `st.switch_page` and `st.page_link`."""
    entry = PAGES[address]

    def render() -> None:
        module(address).render()

    is_home = address == next(iter(PAGES))
    return st.Page(
        render, title=entry.title, icon=f":material/{entry.icon}:", url_path=address, default=is_home
    )


def pages() -> list[st.Page]:
    return [page(address) for address in PAGES]
