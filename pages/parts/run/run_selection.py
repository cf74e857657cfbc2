"""A selection on the page: what decided, and folded away below it, what led up to that."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....core.charts.selections import CHARTS
from ....core.experiments.spec import RunSpec
from ....core.selection.rule import Evidence
from ....core.selection.rules import evidence_of
from ....core.selection.selection import Selection
from .. import chart, navigation, ui
from ..text import plain


def show(spec: RunSpec, selection: Selection) -> DeltaGenerator:
    """Gives the place for the pictures, which are drawn last because they may have to wait for torch."""
    decided, *others = evidence_of(spec.rule, selection)
    st.subheader(decided.heading, anchor=False)
    answer, place_of_pictures = ui.slot(), ui.slot()
    if decided.verdict:
        answer.info(plain(decided.verdict))
    show_chart(decided, selection)
    with ui.slot():
        _outcome(selection, spec.data)
    for place, other in enumerate(others):
        if box := ui.fold(other.heading, f"evidence_{place}"):
            with box:
                st.markdown(plain(other.verdict))
                show_chart(other, selection)
    if reasons := selection.reasons_for(spec.candidates):
        with st.expander("Why each candidate was kept or dropped", key="reasons"):
            st.markdown("\n".join(f"- **{plain(one.title)}**. {plain(reason)}" for one, reason in reasons))
    return place_of_pictures


def show_chart(evidence: Evidence, selection: Selection) -> None:
    if evidence.chart:
        chart.show(**CHARTS[evidence.chart].of(selection), key=evidence.chart)
        st.caption(plain(evidence.caption))


def _outcome(selection: Selection, data: str) -> None:
    if selection.against_truth:
        st.container(key="against_truth").info(plain(selection.against_truth), icon=":material/flag:")
    if selection.recipe and selection.recipe.own_steps:
        st.caption("This recipe holds a transform of your own, so it can be used only in Python.")
    elif selection.recipe and selection.recipe.steps:
        with ui.row():
            ui.download("Selected recipe", selection.recipe.to_file(), "recipe.json")
            label = "Try it on more pictures, or export it as code"
            navigation.link_to("augmentations", label, data=data, recipe=selection.recipe.text)
