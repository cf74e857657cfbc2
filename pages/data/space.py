"""What the home folder holds, and a button that clears what can be made again."""

import streamlit as st

from ...core import hosting
from ...core.data import snapshots
from ...core.errors import LabError
from ...core.paths import home
from ...core.runs import disk_use
from ..parts.text import plain


def show() -> None:
    if hosting.visitor() != hosting.HOST:
        return
    box = st.expander("Space on disk", icon=":material/hard_drive:", key="space", on_change="rerun")
    if not box.open:
        return
    with box:
        shares = disk_use.shares()
        total, spare = sum(one.size for one in shares), sum(one.size for one in shares if one.can_go)
        st.markdown(plain(f"SDA Lab keeps {disk_use.in_words(total)} in {home()}."))
        st.table(
            {
                "What": [one.title for one in shares],
                "Size": [disk_use.in_words(one.size) for one in shares],
                "Can be cleared": ["yes" if one.can_go else "no" for one in shares],
            }
        )
        st.button(
            f"Clear the caches ({disk_use.in_words(spare)})",
            disabled=not spare,
            on_click=_clear,
            key="clear_caches",
        )
        st.caption(
            "Clearing loses no data set, run or model. A cache is made again when it is next needed, which "
            "for the data set shown here is at once. To free the rest, delete data sets and runs."
        )
        if snapshots.every():
            st.button("Delete the pictures dropped on the Augmentations page", on_click=snapshots.delete_all)
        if outcome := st.session_state.pop("cleared", ""):
            st.info(plain(outcome))


def _clear() -> None:
    try:
        st.session_state["cleared"] = f"Freed {disk_use.in_words(disk_use.clear())}."
    except LabError as error:
        st.session_state["cleared"] = str(error)
