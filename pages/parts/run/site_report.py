"""A run that labels a new site: the labels and their review, with all else folded away."""

import streamlit as st

from ....core.models.predictions import tally
from ....core.reports import pictures
from ....core.results.labelled import ALIKE, LabelledSite
from ....core.results.report import Report
from ....core.runs.store import Run
from .. import gallery, labels, navigation, ui
from ..text import plain
from . import run_model, run_selection, site_review

PICTURED_DIFFERENCES, EXAMPLES = 3, 12


def show(run: Run, report: Report, site: LabelledSite) -> None:
    with ui.slot():
        if site.predictions:
            site_review.show(run)
        elif site.draft:
            _draft(run, site)
    with ui.slot():
        for warning in report.warnings:
            st.warning(plain(warning), icon=":material/warning:")
        labels.skipped(site.skipped)
    if site.differences is not None:
        icon = ":material/warning:" if any(one.is_outside for one in site.differences) else None
        with st.expander("How the new site differs", not site.predictions, icon=icon):
            _differences(run, report, site)
    with st.expander("How the labels were made"):
        st.markdown(plain(site.method or "Each model is tested on labelled pictures before it gets a say."))
        selection = report.folds[0].selection
        if selection and st.toggle("Show how the augmentation was chosen on the labelled sites"):
            run_selection.show(run.spec, selection)
        for note in report.notes:
            if note not in report.warnings:
                st.caption(plain(note))
    if site.model and site.recipe:
        with st.expander("The model, for more pictures or for programs"):
            st.caption("This is the model as the run made it. Your answers teach only this site’s table.")
            with ui.row():
                navigation.link_to("predict", "Use this model on more pictures", model=site.model)
                run_model.downloads(site.model, site.recipe, "model.zip")


def _draft(run: Run, site: LabelledSite) -> None:
    st.info(
        plain(f"{site.about_draft} {tally(site.draft, with_flags=False)}"), icon=":material/hourglass_top:"
    )
    if not (kept := pictures.site_of(run)):
        return
    tiles: dict[str, list[gallery.Tile]] = {}
    for row, one in enumerate(site.draft):
        if len(own := tiles.setdefault(one.label, [])) < EXAMPLES:
            own.append(gallery.Tile(kept.pixels[row]))
    rows = [gallery.Row(name, tiles[name]) for name in sorted(tiles)[:EXAMPLES]]
    gallery.show(rows, key="draft", columns=EXAMPLES)


def _differences(run: Run, report: Report, site: LabelledSite) -> None:
    if not site.differences:
        st.markdown(ALIKE)
    for place, difference in enumerate(site.differences or ()):
        st.markdown(("" if not difference.is_outside else ":material/warning: ") + plain(difference.sentence))
        if place < PICTURED_DIFFERENCES:
            tiles = [
                tile
                for labelled, new in pictures.pairs(run, report, difference)
                for tile in (gallery.Tile(labelled, "labelled"), gallery.Tile(new, "new", marked=True))
            ]
            gallery.show([gallery.Row("", tiles)], key=f"difference_{place}", columns=12)
