"""What a run has found so far."""

import streamlit as st

from ....core.charts.curves import learning_curves
from ....core.reports import explanations, pictures
from ....core.results import comparison
from ....core.results.report import Fold, Report
from ....core.runs import naming
from ....core.runs.store import ACTIVE, Run
from ....core.tables import Cell
from .. import chart, figures_table, gallery, navigation, ui
from ..text import plain
from . import run_selection


def answer(run: Run, report: Report) -> None:
    """The first screen: the verdict, what could spoil it, the next step, and the chart."""
    table = comparison.of_run(naming.in_full(run), report)
    with ui.slot():
        if run.status == "finished" and report.verdict:
            st.info(f"**In short.** {plain(report.verdict)}")
        elif first_answer := next((one.first_answer for one in report.folds if one.first_answer), ""):
            st.info(plain(first_answer), icon=":material/hourglass_top:")
        for warning in report.warnings:
            st.warning(plain(warning), icon=":material/warning:")
        if run.status == "finished" and not run.is_imported:
            address = {"data": run.spec.data} | ({"hold_out": run.spec.hold_out} if run.spec.hold_out else {})
            navigation.onward("compare", "compare with other methods", address)
    if any(cell != Cell() for row in table.rows for cell in row.cells):
        figures_table.draw(table, key="by_held_out", across="Tested on", height=320)
        if report.is_balanced:
            st.caption(explanations.BALANCED)
        with st.expander("The figures as a table"):
            figures_table.show(table, key="comparison", file_name=naming.file_stem(run))


def show(run: Run, report: Report) -> Fold:
    """Shows what lies behind the answer, and gives the fold that is on show."""
    is_active = run.status in ACTIVE
    fold = _pick_fold(report, is_active) if len(report.folds) > 1 else report.folds[0]
    place_of_pictures = run_selection.show(run.spec, fold.selection) if fold.selection else st.container()
    # The key changes when the run ends, which folds the curves away.
    if run.spec.methods and (
        box := ui.fold("How each method learns", f"curves_{is_active}", expanded=is_active)
    ):
        with box:
            _curves(fold)
    notes = [note for note in report.notes if note not in report.warnings]
    if notes or fold.trainings:
        with st.expander("How it was done"):
            if fold.verdict != report.verdict:
                st.markdown(plain(fold.verdict))
            _details(fold)
            for note in notes:
                st.caption(plain(note))
    if by_site := pictures.of_selection(run, report, fold):
        with place_of_pictures:
            gallery.show_draws(by_site.items(), key="selected_pictures", columns=12)
    return fold


def _curves(fold: Fold) -> None:
    if not any(training.curves for training in fold.trainings):
        st.caption("The curves start here when training does.")
        return
    views = {True: plain(f"On the left-out site {fold.held_out_title}"), False: "On the training sites"}
    unseen = fold.held_out is not None and st.segmented_control(
        "Accuracy",
        views,
        default=True,
        format_func=views.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    figure = learning_curves(fold.trainings, unseen=unseen, seen=not unseen)
    chart.show(figure, key="learning_curves", description="Accuracy of each method as it trains", height=360)
    st.caption(
        "Training never looks at the pictures that these curves are scored on. Where several models vote, "
        "the curves are of the one that is augmented."
    )


def _details(fold: Fold) -> None:
    if not any(training.score for training in fold.trainings):
        return
    _table([comparison.details(one) for one in fold.trainings])
    st.caption(
        "If a method has a strength to set, each that was tried is given with its accuracy on the training "
        "sites. The last column is how often the site can still be told from what the model has learnt."
    )
    if rows := comparison.members(fold.trainings):
        _table(rows)
    # Methods that got the same model for the same reason share a sentence.
    for training in {one.model_reason: one for one in fold.trainings if one.model_reason}.values():
        st.caption(plain(comparison.model_sentence(training)))


def _table(rows: list[dict[str, str]]) -> None:
    st.table([{plain(name): plain(text) for name, text in row.items()} for row in rows], border="horizontal")


def _pick_fold(report: Report, is_active: bool) -> Fold:
    titles = [fold.held_out_title for fold in report.folds]
    chosen = st.selectbox(
        "Look closer at",
        titles,
        index=None if is_active else 0,
        placeholder="The site being worked on",
        width=320,
    )
    if chosen is None:
        return next((fold for fold in report.folds if not fold.verdict), report.folds[-1])
    return report.folds[titles.index(chosen)]
