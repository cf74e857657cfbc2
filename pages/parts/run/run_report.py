"""What a run has found so far."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....core.charts.curves import learning_curves
from ....core.experiments.methods import method_of
from ....core.experiments.spec import RunSpec
from ....core.results import comparison
from ....core.results.report import Fold, Report
from ....core.tables import Cell, Table
from ....core.words import counted
from .. import chart, figures_table
from ..text import plain
from . import run_selection

# With more methods than this, a run is shown as a comparison.
FEW_METHODS = 2


def show(title: str, report: Report, spec: RunSpec, is_active: bool) -> Fold:
    """Gives the fold on show."""
    is_comparison = len(spec.methods) > FEW_METHODS or any(method_of(name).algorithm for name in spec.methods)
    table = comparison.of_run(title, report)
    if len(report.folds) > 1:
        # This container is always there, so that what follows keeps its place.
        with st.container():
            _summary(table)
    fold = _pick_fold(report, is_active) if len(report.folds) > 1 else report.folds[0]
    if is_comparison:
        with st.container():
            _curves(fold)
        with st.container():
            if len(report.folds) == 1:
                _summary(table)
            _details(fold)
    training = _selection(fold, spec, beside=bool(spec.methods) and not is_comparison)
    if spec.methods and not is_comparison:
        with training:
            question = (
                f"Does it help on {fold.held_out_title}?" if fold.held_out else "Training on all domains"
            )
            st.subheader(plain(question), anchor=False)
            _training(fold)
    for note in report.notes:
        st.caption(plain(note))
    return fold


def _selection(fold: Fold, spec: RunSpec, *, beside: bool) -> DeltaGenerator:
    """Gives the place for the training: `beside` the selection, if there is room."""
    if not fold.selection:
        return st.container()
    left, right = st.columns(2, gap="large") if beside else (st.container(), st.container())
    with left:
        run_selection.show(fold.selection, spec)
    return right


def _summary(table: Table) -> None:
    if not any(cell != Cell() for row in table.rows for cell in row.cells):
        return
    st.subheader("Which method does best?", anchor=False)
    figures_table.draw(table, key="by_held_out", across="Held-out domain", height=340)
    figures_table.say(table.verdict)
    figures_table.show(table, key="comparison", file_name="comparison")


def _curves(fold: Fold) -> None:
    st.subheader("How each method learns", anchor=False)
    if not any(training.curves for training in fold.trainings):
        selected = "the selection, below, is made and " if fold.selection else ""
        st.caption(f"The learning curves start here when {selected}any strengths are chosen.")
        return
    views = {True: plain(f"On the unseen domain {fold.held_out_title}"), False: "On the training domains"}
    unseen = fold.held_out is not None and st.segmented_control(
        "Accuracy",
        views,
        default=True,
        format_func=views.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    figure = learning_curves(fold.trainings, unseen=unseen, seen=not unseen)
    chart.show(figure, key="learning_curves", description="Accuracy of each method as it trains", height=400)
    st.caption(
        "Lines are means over seeds, in a band of one standard error. The unseen domain’s curves are drawn "
        "for this chart alone: training never looks at them."
    )


def _details(fold: Fold) -> None:
    if not any(training.score for training in fold.trainings):
        return
    with st.expander("What each method assumes, and how it was set"):
        rows = [comparison.details(one) for one in fold.trainings]
        st.table(
            [{heading: plain(text) for heading, text in row.items()} for row in rows], border="horizontal"
        )
        st.caption(
            "Beside each strength is its accuracy on the training domains after a short training. The last "
            "column is how often a fresh linear classifier names the training domain from the model’s last "
            "features: DANN and CDANN try to lower it."
        )


def _pick_fold(report: Report, is_active: bool) -> Fold:
    titles = [fold.held_out_title for fold in report.folds]
    chosen = st.selectbox(
        "Look closer at",
        titles,
        index=None if is_active else 0,
        placeholder="The domain being worked on",
        width=320,
    )
    if chosen is None:
        return next((fold for fold in report.folds if not fold.verdict), report.folds[-1])
    return report.folds[titles.index(chosen)]


def _training(fold: Fold) -> None:
    if not any(training.curves for training in fold.trainings):
        st.caption(
            "The learning curves will be drawn here, one model with the augmentation and one without."
            + (" They start when the selection is made." if fold.selection else "")
        )
        return
    for column, training in zip(st.columns(len(fold.trainings)), fold.trainings, strict=True):
        seeds = f"{len(training.accuracies)} of {counted(training.seeds, 'seed')}"
        column.metric(
            plain(method_of(training.method).title),
            comparison.DIVERGED if training.diverged else str(training.score or "…"),
            help=plain(f"Accuracy ± one standard error, from {seeds}."),
        )
    figure = learning_curves(fold.trainings)
    chart.show(figure, key="learning_curves", description="Accuracy after each epoch", height=337)
    if fold.verdict:
        st.info(plain(fold.verdict))
    st.caption(
        "Solid: a sample of the unseen domain, scored for this chart alone; training never looks at it. "
        "Dotted: images set aside from the training domains."
        if fold.held_out
        else "Accuracy on images set aside from the training domains."
    )
