"""The button with which a visitor to a shared server lets others open their data set or run."""

from collections.abc import Callable

import streamlit as st

from ...core.data import sharing
from . import ui


def offer(item_id: str, parameter: str, what_it_gives: str, set_shared: Callable[[bool], None]) -> None:
    """The link is the present page's address, with the id as the value of `parameter`."""
    with st.popover("Share", icon=":material/share:", key=f"share_{item_id}"):
        if sharing.is_shared(item_id):
            st.markdown(f"Anyone on this server who has this link can {what_it_gives}.")
            ui.link_to_copy({parameter: item_id})
            st.button("Stop sharing", key=f"unshare_{item_id}", on_click=set_shared, args=[False])
        else:
            st.markdown(f"Other visitors cannot open this. With a link, they can {what_it_gives}.")
            st.button("Make a link", key=f"link_{item_id}", type="primary", on_click=set_shared, args=[True])
