"""A selection on the page: what decided, and folded away below it, what led up to that."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....core.charts.selections import CHARTS
from ....core.data.images import Pixels
from ....core.experiments.spec import RunSpec
from ....core.selection.rule import Evidence
from ....core.selection.rules import evidence_of
from ....core.selection.selection import Selection
from .. import chart, gallery, navigation
from ..text import plain


def show(spec: RunSpec, selection: Selection) -> DeltaGenerator:
    """Gives the place for the pictures, which are drawn last because they may have to wait for torch."""
    decided, *others = evidence_of(spec.rule, selection)
    st.subheader(decided.heading, anchor=False)
    # These containers are always there, so that the chart keeps its place while the run goes on.
    answer, place_of_pictures = st.container(), st.container()
    if decided.verdict:
        answer.info(plain(decided.verdict))
    _chart(decided, selection)
    with st.container():
        _outcome(selection, spec.data)
    for place, other in enumerate(others):
        box = st.expander(other.heading, key=f"evidence_{place}", on_change="rerun")
        if box.open:
            with box:
                st.markdown(plain(other.verdict))
                _chart(other, selection)
    if reasons := selection.reasons_for(spec.candidates):
        with st.expander("Why each candidate was kept or dropped", key="reasons"):
            st.markdown("\n".join(f"- **{plain(one.title)}**. {plain(reason)}" for one, reason in reasons))
    return place_of_pictures


def pictures(by_domain: dict[str, list[Pixels]]) -> None:
    rows = [
        gallery.Row(name, [gallery.Tile(original, "original", marked=True), *map(gallery.Tile, draws)])
        for name, (original, *draws) in by_domain.items()
    ]
    if rows:
        gallery.show(rows, key="selected_pictures", columns=12)


def _chart(evidence: Evidence, selection: Selection) -> None:
    if evidence.chart:
        chart.show(**CHARTS[evidence.chart].of(selection), key=evidence.chart)
        st.caption(plain(evidence.caption))


def _outcome(selection: Selection, data: str) -> None:
    if selection.against_truth:
        st.container(key="against_truth").info(plain(selection.against_truth), icon=":material/flag:")
    if selection.recipe and selection.recipe.own_steps:
        st.caption("This recipe holds a transform of your own, so it can be used only in Python.")
    elif selection.recipe and selection.recipe.steps:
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
                label="Try it on more pictures, or export it as code",
                icon=":material/auto_fix_high:",
                query_params={"data": data, "recipe": selection.recipe.text},
            )
