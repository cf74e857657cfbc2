"""The list of pages. Their addresses are public: links to them must keep working."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, NoReturn

import streamlit as st

from .component import component


class Entry(NamedTuple):
    title: str
    icon: str
    # The page ends with a link to the next step: its address, and what the user will do there.
    onward: tuple[str, str] | None = None


# Each page's address is also the name of its module. The group without a title stands outside the menus.
GROUPS = {
    "": {"start": Entry("Start", "home")},
    "Learn": {
        "lessons": Entry("Lessons", "school"),
        "graph": Entry("Causal graph", "account_tree", ("simulator", "simulate this graph")),
        "simulator": Entry("Simulator", "show_chart", ("data", "leave the graph for real pictures")),
    },
    "Use my pictures": {
        "label": Entry("Label a new site", "label"),
        "audit": Entry("Is it cheating?", "policy", ("label", "label a new site with these pictures")),
        "predict": Entry("Use a model", "batch_prediction"),
        "data": Entry("Data", "photo_library", ("augmentations", "try augmentations on these pictures")),
        "augmentations": Entry(
            "Augmentations", "auto_fix_high", ("select", "let SDA choose for these pictures")
        ),
        "select": Entry(
            "Run SDA", "play_circle", ("compare", "compare SDA with other methods on these pictures")
        ),
        "runs": Entry("Runs", "history"),
    },
    "Research": {
        "compare": Entry("Compare", "leaderboard", ("paper", "see whether the paper’s figures hold up")),
        "paper": Entry("Paper", "article"),
    },
}
PAGES = {address: entry for group in GROUPS.values() for address, entry in group.items()}
HOME = "start"
# These parameters open one item of a page's list.
ITEM_PARAMETERS = ("lesson", "step", "run", "exercise", "edit", "shared", "vote")


def module(address: str) -> ModuleType:
    """A page's module. It is imported when first needed, so that no page waits for another's libraries."""
    return import_module(f"..{address}", __package__)


def page(address: str) -> st.Page:
    """The page at this address, as `st.switch_page` and `st.page_link` take it."""
    entry = PAGES[address]

    def render() -> None:
        item = [st.query_params[name] for name in ITEM_PARAMETERS if name in st.query_params]
        frame = component("frame", isolate_styles=False)(
            key="frame", data={"page": address, "item": item}, on_back_to_list_change=lambda: None
        )
        if item and frame.get("back_to_list"):
            st.switch_page(page(address))
        for parameter in st.session_state.get("on_leaving", {}).keys() - st.query_params.keys():
            st.session_state["on_leaving"].pop(parameter)()
        module(address).render()
        if entry.onward:
            onward(*entry.onward)

    return st.Page(
        render, title=entry.title, icon=f":material/{entry.icon}:", url_path=address, default=address == HOME
    )


def on_leaving(parameter: str, action: Callable[[], None]) -> None:
    """The action is taken once the address has lost this parameter, by a button, a menu or Back."""
    st.session_state.setdefault("on_leaving", {})[parameter] = action


def onward(address: str, doing: str, query: dict[str, str] | None = None) -> None:
    """The link to the next step."""
    st.container(horizontal_alignment="right", key="onward").page_link(
        page(address),
        label=f"Next: {doing}",
        icon=":material/arrow_forward:",
        icon_position="right",
        query_params=query,
    )


def link_to(address: str, label: str, icon: str | None = None, /, **query: str) -> None:
    """A link to a page, by default with that page's icon. The label is Markdown."""
    st.page_link(
        page(address), label=label, icon=f":material/{icon or PAGES[address].icon}:", query_params=query
    )


def go(address: str, /, **query: str) -> NoReturn:
    st.switch_page(page(address), query_params=query)


def pages() -> dict[str, list[st.Page]]:
    return {title: [page(address) for address in group] for title, group in GROUPS.items()}
