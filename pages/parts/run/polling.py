"""Redraws a part of a page for as long as any of the runs that it shows is active."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import streamlit as st

from ....core import hosting
from ....core.errors import LabError
from ....core.runs import store

POLL_SECONDS, SHARED_POLL_SECONDS = 0.8, 2

State = TypeVar("State")


def follow(
    fetch: Callable[[], State],
    runs_in: Callable[[State], Iterable[store.Run | None]],
    draw: Callable[[State], None],
) -> None:
    """`fetch` reads the store afresh for each redraw. It raises a LabError once a run has gone."""

    def is_active(state: State) -> bool:
        return any(run and run.status in store.ACTIVE for run in runs_in(state))

    def redraw() -> None:
        try:
            state = fetch()
        except LabError:
            # The run has gone, and it takes a rerun of the whole page to say so.
            st.rerun()
        # Only a rerun of the whole page can start or stop the polling.
        if is_active(state) != was_active:
            st.rerun()
        draw(state)

    was_active, seconds = is_active(fetch()), SHARED_POLL_SECONDS if hosting.limits() else POLL_SECONDS
    st.fragment(redraw, run_every=seconds if was_active else None)()


def follow_run(fetch: Callable[[], store.Run], draw: Callable[[store.Run], None]) -> None:
    follow(fetch, lambda run: [run], draw)
