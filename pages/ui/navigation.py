"""The list of pages. Their addresses are public: links to them must keep working."""

from importlib import import_module
from typing import NamedTuple

import streamlit as st


class Entry(NamedTuple):
    module: str
    title: str
    icon: str


# The first is the home page, at "/".
PAGES = {
    "start": Entry("start", "Start", "home"),
    "lessons": Entry("lessons", "Lessons", "school"),
    "select": Entry("select", "Run SDA", "play_circle"),
    "graph": Entry("graph", "Causal graph", "account_tree"),
    "simulator": Entry("simulator", "Simulator", "show_chart"),
    "data": Entry("data", "Data", "photo_library"),
    "augmentations": Entry("augmentations", "Augmentations", "auto_fix_high"),
    "compare": Entry("compare", "Compare", "leaderboard"),
    "paper": Entry("paper", "Paper", "article"),
    "runs": Entry("runs", "Runs", "history"),
}


def page(address: str) -> st.Page:
    """For `st.switch_page` and `st.page_link`."""
    entry = PAGES[address]

    def render() -> None:
        # Imported on first visit, so that no page waits for another's libraries.
        import_module(f"..{entry.module}", __package__).render()

    is_home = address == next(iter(PAGES))
    return st.Page(
        render, title=entry.title, icon=f":material/{entry.icon}:", url_path=address, default=is_home
    )


def pages() -> list[st.Page]:
    return [page(address) for address in PAGES]
