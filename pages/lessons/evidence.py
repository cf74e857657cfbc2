"""The pictures of a step: what its question is about, and then what the engine found."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from ...core import hosting, palette
from ...core.augment.recipe import Recipe
from ...core.charts.base import blank, chart_text
from ...core.charts.curves import learning_curves
from ...core.data.images import Dataset
from ...core.data.names import BLOOD
from ...core.lessons import answers, preparation
from ...core.lessons.answers import Answer
from ...core.lessons.lesson import REAL, Step
from ...core.reports import pictures
from ...core.results.report import Report
from ...core.runs import launch, owners, store
from ...core.runs.scoreboard import attempts
from ...core.selection.paper import PaperRule
from ...core.selection.rules import rule_of
from ...core.words import duration
from ..parts import chart, datasets, gallery, scoreboard, ui
from ..parts.graph import charts, editor
from ..parts.run import polling, run_panel, run_selection
from ..parts.text import plain


def before(step: Step) -> None:
    """Shows what the question is about, without giving the answer away."""
    if not step.trains:
        editor.still(step.treated, key=step.digest(), marks_paths=False)
        return
    spec = preparation.spec_of(step)
    dataset = datasets.opened(spec.data, spec.seed)
    if spec.recipe:
        _recipe(dataset, spec.recipe)
    else:
        datasets.show_samples(dataset, spec.hold_out or dataset.test_domain)
    if step.run and step.run.data == REAL and spec.data != BLOOD and hosting.leads_class():
        with st.expander("Use blood cells in place of these digits"):
            datasets.offer_blood_cells()
    if (run := preparation.run_of(step)) and run.status == "finished":
        st.caption("Real models have already been trained for this, so the answer comes at once.")
        return
    launch.ensure_worker()
    st.caption(
        f"Finding out trains real models, and takes about {duration(launch.foresee(spec, dataset)[0])}."
    )


def _recipe(dataset: Dataset, recipe: Recipe) -> None:
    gallery.show_draws(pictures.augmented(dataset, dataset.domain_names, recipe).items(), key="lesson_recipe")
    st.caption(plain(f"Each original (framed), and then random draws of: {recipe.title.lower()}."))


def after(step: Step, say: Callable[[Answer], None]) -> None:
    """`say` words the answer above the pictures, once it is known."""
    if step.trains:
        polling.follow_run(partial(_own_run, run_id(step)), partial(_watch, step, say))
        return
    answer = answers.of_graph(step)
    say(answer)
    if answer.cloud and step.between:
        figure = charts.scatter(answer.cloud, *step.between)
        chart.show(figure, key="lesson_cloud", description=answer.sentence, height=300)
    elif answer.errors:
        chart.show(_errors(answer), key="lesson_errors", description=answer.sentence, height=220)
        st.caption(f"Whiskers are one standard error over {step.settings.repeats} simulated worlds.")
    editor.still(step.treated, key=step.digest(), marks_paths=True)


def run_id(step: Step) -> str:
    """The session keeps to its run, so that a stopped one is offered for resuming and not begun anew."""
    runs: dict[str, str] = st.session_state.setdefault("lesson_runs", {})
    key = preparation.spec_of(step).digest()
    if key not in runs or not owners.is_mine(runs[key]):
        runs[key] = preparation.start(step)
    return runs[key]


def _errors(answer: Answer) -> go.Figure:
    titles, errors = zip(*answer.errors, strict=True)
    figure = blank("Error, as a mean square (lower is better)", "").add_bar(
        x=[error.mean for error in errors],
        y=[*map(chart_text, titles)],
        orientation="h",
        error_x={"type": "data", "array": [error.standard_error for error in errors]},
        marker_color=[palette.BASELINE, palette.LABEL],
    )
    return figure.update_yaxes(autorange="reversed", ticklabelstandoff=6)


def _own_run(run_id: str) -> store.Run:
    owners.check_mine(run_id)
    return store.get(run_id)


def _watch(step: Step, say: Callable[[Answer], None], run: store.Run) -> None:
    with ui.slot():
        run_panel.show_state(run)
        if run.status in store.RESUMABLE:
            run_panel.resume_button(run.id)
        elif run.status == "finished" and run.report:
            say(answers.of_run(step, run.report))
    if step.run and step.run.tries and run.spec.hold_out:
        board, dataset = attempts([run]), datasets.opened(run.spec.data)
        scoreboard.bars(board, dataset, run.spec.hold_out)
    elif run.report:
        _draw_run(step, run.report)


def _draw_run(step: Step, report: Report) -> None:
    fold = report.folds[0]
    selection = fold.selection
    if any(training.curves for training in fold.trainings):
        figure = learning_curves(fold.trainings)
        chart.show(figure, key="lesson_curves", description="Accuracy as each model trains")
        st.caption("Solid: the left-out site. Dotted: the training sites.")
    elif selection and step.run:
        rule = PaperRule if step.ask == "paper-selection" else rule_of(step.run.rule)
        if shown := next((one for one in rule.evidence(selection) if one.chart), None):
            run_selection.show_chart(shown, selection)
