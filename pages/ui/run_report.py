"""What a run has found so far."""

import streamlit as st

from ...core.experiments.report import Fold, Report, Selection
from ...core.experiments.spec import METHODS, RunSpec
from ...core.words import counted
from . import chart, navigation, run_charts
from .text import plain


def show(report: Report, spec: RunSpec, is_active: bool) -> Fold:
    """Gives the fold on show."""
    fold = _overview(report, spec, is_active) if len(report.folds) > 1 else report.folds[0]
    both = fold.selection is not None and bool(spec.methods)
    left, right = st.columns(2, gap="large") if both else (st.container(), st.container())
    if fold.selection:
        with left:
            st.subheader(f"{'1. ' if both else ''}What hides the domain?", anchor=False)
            _selection(fold.selection, spec.data)
    if spec.methods:
        with right:
            question = (
                f"Does it help on {fold.held_out_title}?" if fold.held_out else "Training on all domains"
            )
            st.subheader(f"{'2. ' if both else ''}{plain(question)}", anchor=False)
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


def _selection(selection: Selection, data: str) -> None:
    chart.show(
        run_charts.domain_accuracy(selection),
        key="domain_accuracy",
        description="Domain accuracy under each candidate augmentation",
        height=max(300, 100 + 30 * len(selection.candidates)),
    )
    if selection.verdict:
        st.info(plain(selection.verdict))
    st.caption(
        "Each bar is a classifier that learns to name the domain from augmented images and is tested on "
        f"untouched ones. Whiskers are one standard error over {counted(selection.seeds, 'seed')}. "
        "Chance is always guessing the largest domain."
        + f" Each bar is a mean over {selection.folds} folds, which leave out one training domain in turn."
        * (selection.folds > 1)
    )
    if selection.recipe:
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
                label="See it on the images",
                icon=":material/auto_fix_high:",
                query_params={"data": data, "recipe": selection.recipe.text},
            )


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
