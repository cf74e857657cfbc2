"""A selection on the page: what decided, and folded away below it, what led up to that."""

import streamlit as st

from ....core.charts.selections import CHARTS
from ....core.experiments.spec import RunSpec
from ....core.selection.rule import Evidence
from ....core.selection.rules import rule_of
from ....core.selection.selection import Selection
from ....core.words import listing
from .. import chart, navigation
from ..text import plain


def show(selection: Selection, spec: RunSpec) -> None:
    decided, *others = rule_of(spec.rule).evidence(selection)
    st.subheader(decided.heading, anchor=False)
    _evidence(decided, selection)
    # This container is always there, so that what follows keeps its place while the run goes on.
    with st.container():
        _outcome(selection, spec.data)
    for place, other in enumerate(others):
        box = st.expander(other.heading, key=f"evidence_{place}", on_change="rerun")
        if box.open:
            with box:
                _evidence(other, selection)
    if reasons := selection.reasons_for(spec.candidates):
        with st.expander("Why each candidate was kept or dropped", key="reasons"):
            st.markdown("\n".join(f"- **{plain(one.title)}**. {plain(reason)}" for one, reason in reasons))


def _evidence(evidence: Evidence, selection: Selection) -> None:
    with st.container():
        if evidence.verdict:
            st.info(plain(evidence.verdict))
    if evidence.chart:
        chart.show(**CHARTS[evidence.chart].of(selection), key=evidence.chart)
        st.caption(plain(evidence.caption))


def _outcome(selection: Selection, data: str) -> None:
    if selection.against_truth:
        st.container(key="against_truth").info(plain(selection.against_truth), icon=":material/flag:")
    if selection.recipe and selection.recipe.steps:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                "Selected recipe",
                selection.recipe.to_file(),
                "recipe.json",
                icon=":material/download:",
                on_click="ignore",
            )
            st.page_link(
                navigation.page("augmentations"),
                label=plain(f"See {listing(step.name for step in selection.recipe.steps)} on the images"),
                icon=":material/auto_fix_high:",
                query_params={"data": data, "recipe": selection.recipe.text},
            )
