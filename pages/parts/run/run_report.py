"""What a run has found so far."""

import streamlit as st

from ....core.charts.curves import learning_curves
from ....core.experiments.methods import method_of
from ....core.reports import pictures
from ....core.results import comparison
from ....core.results.report import Fold, Report
from ....core.runs import naming
from ....core.runs.store import Run
from ....core.tables import Cell, Table
from ....core.words import counted
from .. import chart, figures_table
from ..text import plain
from . import run_selection

# With more methods than this, a run is shown as a comparison.
FEW_METHODS = 2


def show(run: Run, report: Report, is_active: bool) -> Fold:
    """Gives the fold on show."""
    spec, table = run.spec, comparison.of_run(naming.in_full(run), report)
    is_comparison = len(spec.methods) > FEW_METHODS or any(method_of(name).algorithm for name in spec.methods)
    for warning in report.warnings:
        st.warning(plain(warning), icon=":material/warning:")
    with st.container():
        if first_answer := next((one.first_answer for one in report.folds if one.first_answer), ""):
            st.info(plain(first_answer), icon=":material/hourglass_top:")
    if len(report.folds) > 1:
        # This container is always there, so that what follows keeps its place.
        with st.container():
            _summary(run, table, with_verdict=len(spec.methods) != FEW_METHODS)
    fold = _pick_fold(report, is_active) if len(report.folds) > 1 else report.folds[0]
    if is_comparison:
        with st.container():
            _curves(fold)
        with st.container():
            if len(report.folds) == 1:
                _summary(run, table, with_verdict=len(spec.methods) != FEW_METHODS)
            _details(fold)
    place_of_pictures = run_selection.show(spec, fold.selection) if fold.selection else st.container()
    if spec.methods and not is_comparison:
        with st.container():
            question = f"Does it help on {fold.held_out_title}?" if fold.held_out else "Training on all sites"
            st.subheader(plain(question), anchor=False)
            _training(fold, with_verdict=fold.verdict != report.verdict or len(spec.methods) != FEW_METHODS)
            if len(report.folds) == 1 and fold.verdict:
                figures_table.show(table, key="comparison", file_name=naming.file_stem(run))
    for note in report.notes:
        if note not in report.warnings:
            st.caption(plain(note))
    with place_of_pictures:
        run_selection.pictures(pictures.of_selection(run, report, fold))
    return fold


def _models(fold: Fold) -> None:
    """Methods that got the same model for the same reason share a sentence."""
    if rows := comparison.members(fold.trainings):
        first = next(one.members[0].title for one in fold.trainings if one.members)
        st.markdown(plain(f"Several models vote. The curves are of the {first} alone, which is augmented."))
        st.table(
            [{plain(name): plain(text) for name, text in row.items()} for row in rows], border="horizontal"
        )
    for training in {one.model_reason: one for one in fold.trainings if one.model_reason}.values():
        st.caption(plain(comparison.model_sentence(training)))


def _summary(run: Run, table: Table, *, with_verdict: bool) -> None:
    if not any(cell != Cell() for row in table.rows for cell in row.cells):
        return
    st.subheader("Which method does best?", anchor=False)
    figures_table.draw(table, key="by_held_out", across="Left-out site", height=340)
    if with_verdict:
        figures_table.say(table.verdict)
    figures_table.show(table, key="comparison", file_name=naming.file_stem(run))


def _curves(fold: Fold) -> None:
    st.subheader("How each method learns", anchor=False)
    if not any(training.curves for training in fold.trainings):
        selected = "the selection, below, is made and " if fold.selection else ""
        st.caption(f"The learning curves start here when {selected}any strengths are chosen.")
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
    chart.show(figure, key="learning_curves", description="Accuracy of each method as it trains", height=400)
    st.caption(
        "Lines are means over seeds, in a band of one standard error. The left-out site’s curves are drawn "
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
            "Beside each strength is its accuracy on the training sites after a short training. The last "
            "column is how often a fresh linear classifier names the training site from the model’s last "
            "features: DANN and CDANN try to lower it."
        )
        _models(fold)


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


def _training(fold: Fold, *, with_verdict: bool) -> None:
    if not any(training.curves for training in fold.trainings):
        st.caption(
            "The learning curves will be drawn here, one model with the augmentation and one without."
            + (" They start when the selection is made." if fold.selection else "")
        )
        return
    for column, training in zip(st.columns(len(fold.trainings)), fold.trainings, strict=True):
        seeds = f"{len(training.accuracies)} of {counted(training.seeds, 'seed')}"
        title = plain(method_of(training.method).title)
        if balanced := training.balanced:
            low, high = balanced.interval
            about = f"Balanced accuracy, in which every class counts alike, from {seeds}."
            column.metric(title, f"{balanced.score.mean:.1%}", help=about)
            column.caption(
                f"Balanced accuracy; 95% interval {low:.0%} to {high:.0%}. Guessing gives "
                f"{balanced.guessing:.0%}."
            )
        else:
            figure_so_far = comparison.DIVERGED if training.diverged else str(training.score or "…")
            column.metric(title, figure_so_far, help=f"Accuracy ± one standard error, from {seeds}.")
    figure = learning_curves(fold.trainings)
    chart.show(figure, key="learning_curves", description="Accuracy after each epoch", height=337)
    if fold.verdict and with_verdict:
        st.info(plain(fold.verdict))
    st.caption(
        "Solid: a sample of the left-out site, scored for this chart alone; training never looks at it. "
        "Dotted: pictures set aside from the training sites."
        if fold.held_out
        else "Accuracy on pictures set aside from the training sites."
    )
    _models(fold)
