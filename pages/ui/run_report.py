"""What a run has found so far."""

import streamlit as st

from ...core.experiments.report import Fold, Report, Selection
from ...core.experiments.spec import METHODS, RunSpec
from ...core.words import counted
from . import chart, run_charts, run_selection
from .text import plain


def show(report: Report, spec: RunSpec, is_active: bool) -> Fold:
    """Gives the fold on show."""
    fold = _overview(report, spec, is_active) if len(report.folds) > 1 else report.folds[0]
    if fold.selection and spec.rule == "guarded":
        _both_rules(fold.selection, spec.data)
        training = st.container()
    elif fold.selection:
        left, training = st.columns(2, gap="large") if spec.methods else (st.container(), st.container())
        with left:
            st.subheader("What hides the domain?", anchor=False)
            run_selection.bars(fold.selection)
            run_selection.outcome(fold.selection, spec.data)
    else:
        training = st.container()
    if spec.methods:
        with training:
            question = (
                f"Does it help on {fold.held_out_title}?" if fold.held_out else "Training on all domains"
            )
            st.subheader(plain(question), anchor=False)
            _training(fold)
    for note in report.notes:
        st.caption(plain(note))
    return fold


def _overview(report: Report, spec: RunSpec, is_active: bool) -> Fold:
    if report.verdict:
        st.info(plain(report.verdict))
    if any(training.score for fold in report.folds for training in fold.trainings):
        figure = run_charts.by_held_out(report.folds, spec.methods)
        chart.show(figure, key="by_held_out", description="Accuracy on each held-out domain", height=300)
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


def _both_rules(selection: Selection, data: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("The paper’s rule: what hides the domain?", anchor=False)
        run_selection.bars(selection)
    with right:
        st.subheader("The guarded rule: at what cost?", anchor=False)
        run_selection.weighing(selection)
    with st.container():  # always there, so that the curves below keep their place
        run_selection.outcome(selection, data)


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
            METHODS[training.method],
            str(training.score or "…"),
            help=plain(f"Accuracy ± one standard error, from {seeds}."),
        )
    figure = run_charts.learning_curves(fold.trainings)
    chart.show(figure, key="learning_curves", description="Accuracy after each epoch", height=337)
    if fold.verdict:
        st.info(plain(fold.verdict))
    st.caption(
        "Solid: a sample of the unseen domain, drawn for you alone; training never looks at it. "
        "Dotted: images set aside from the training domains."
        if fold.held_out
        else "Accuracy on images set aside from the training domains."
    )
