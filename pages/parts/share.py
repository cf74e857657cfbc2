"""The button with which a visitor to a shared server lets others open their data set or run."""

from collections.abc import Callable
from urllib.parse import urlencode

import streamlit as st

from ...core.data import sharing


def offer(item_id: str, parameter: str, what_it_gives: str, set_shared: Callable[[bool], None]) -> None:
    """`parameter` is the one under which the present page takes the id."""
    with st.popover("Share", icon=":material/share:", key=f"share_{item_id}"):
        if sharing.is_shared(item_id):
            st.markdown(f"Anyone on this server who has this link can {what_it_gives}.")
            st.code(f"{st.context.url or ''}?{urlencode({parameter: item_id})}", language=None)
            st.button("Stop sharing", key=f"unshare_{item_id}", on_click=set_shared, args=[False])
        else:
            st.markdown(f"Other visitors cannot open this. With a link, they can {what_it_gives}.")
            st.button("Make a link", key=f"link_{item_id}", type="primary", on_click=set_shared, args=[True])
