"""A run that labels a new site: the answer, the checks, the pictures, and then how it was done."""

import streamlit as st

from ....core.errors import LabError
from ....core.models.predictions import EXAMPLES, tally
from ....core.reports import site_pictures
from ....core.results import trust
from ....core.results.labelled import ALIKE, LabelledSite
from ....core.results.report import Report
from ....core.runs import checks
from ....core.runs.store import Run
from .. import gallery, labels, navigation
from ..text import plain
from . import run_model, run_selection, site_checks, site_gallery

PICTURED_DIFFERENCES = 3


def show(run: Run, report: Report, site: LabelledSite) -> None:
    # These containers are always there, so that the charts below keep their place while the run goes on.
    with st.container():
        if site.predictions:
            _labels(run, report, site)
        elif site.draft:
            _draft(run, site)
    with st.container():
        _differences(run, report, site)
    st.header("What was tried", anchor=False)
    with st.container():
        st.markdown(plain(site.method or "Each model is tested on labelled images before it gets a say."))
    if selection := report.folds[0].selection:
        is_choosing = not site.predictions
        if st.toggle("Show how the augmentation was chosen on the labelled sites", is_choosing):
            run_selection.show(run.spec, selection)
    for note in report.notes:
        st.caption(plain(note))


def _draft(run: Run, site: LabelledSite) -> None:
    st.info(
        plain(f"{site.about_draft} {tally(site.draft, with_flags=False)}"), icon=":material/hourglass_top:"
    )
    if (pixels := site_pictures.pixels_of(run)) is None:
        return
    tiles: dict[str, list[gallery.Tile]] = {}
    for row, one in enumerate(site.draft):
        if len(own := tiles.setdefault(one.label, [])) < EXAMPLES:
            own.append(gallery.Tile(pixels[row]))
    rows = [gallery.Row(name, tiles[name]) for name in sorted(tiles)[:EXAMPLES]]
    gallery.show(rows, key="draft", columns=EXAMPLES)


def _labels(run: Run, report: Report, site: LabelledSite) -> None:
    try:
        checked = checks.of(run.id)
    except LabError as error:
        st.error(plain(str(error)))
        return
    predictions, pixels = trust.corrected(site, checked), site_pictures.pixels_of(run)
    st.info(plain(tally(predictions)))
    with st.container(horizontal=True, vertical_alignment="center"):
        labels.downloads(predictions, "labels")
        if site.model and site.recipe:
            run_model.downloads(site.model, site.recipe, "model.zip")
            label = "Use this model on more pictures"
            st.page_link(
                navigation.page("predict"),
                label=label,
                icon=":material/batch_prediction:",
                query_params={"model": site.model},
            )
    labels.skipped(site.skipped)
    st.header("How far can I trust this?", anchor=False)
    st.markdown(plain(trust.how_far(site, checked, len(report.class_names))))
    if pixels is not None:
        site_checks.show(run, report.class_names, site, checked, pixels)
    st.header("The labels", anchor=False)
    site_gallery.show(run, report.class_names, site, checked, pixels)


def _differences(run: Run, report: Report, site: LabelledSite) -> None:
    st.header("How the new site differs", anchor=False)
    if not site.differences:
        st.markdown("The pictures are being compared…" if site.differences is None else ALIKE)
    for place, difference in enumerate(site.differences or ()):
        st.markdown(("" if not difference.is_outside else ":material/warning: ") + plain(difference.sentence))
        if place < PICTURED_DIFFERENCES:
            tiles = [
                tile
                for labelled, new in site_pictures.pairs(run, report, difference)
                for tile in (gallery.Tile(labelled, "labelled"), gallery.Tile(new, "new", marked=True))
            ]
            gallery.show([gallery.Row("", tiles)], key=f"difference_{place}", columns=12)
