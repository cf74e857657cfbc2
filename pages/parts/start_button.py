"""The button that starts a run."""

from typing import Any

import streamlit as st

from ...core.data.images import Dataset
from ...core.experiments.arguments import make_spec
from ...core.runs import launch
from ...core.words import duration
from . import datasets, navigation, ui
from .text import plain


def offer(label: str, dataset: Dataset, **settings: Any) -> None:
    """Shows the button with the time that the run will take or, if the run is impossible, the reason."""
    with ui.problems(st.warning):
        spec = make_spec(st.session_state[datasets.FIELD.key], **settings)
        seconds, notes = launch.foresee(spec, dataset)
        if ui.start(label, width="stretch", key="start"):
            with ui.problems(st.warning):
                navigation.go("runs", run=launch.submit(spec))
        st.caption(f"Takes about {duration(seconds)}. You can leave the page and come back.")
        if notes:
            st.expander("What it will train, and download").caption(plain(" ".join(notes)))
