"""One step of a lesson: predict, find out, and read why."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core import palette
from ...core.causal import files
from ...core.charts.base import blank, chart_text
from ...core.charts.curves import learning_curves
from ...core.charts.selections import CHARTS
from ...core.errors import LabError
from ...core.lessons import answers
from ...core.lessons.answers import Answer
from ...core.lessons.lesson import RUN_ASKS, Step
from ...core.results.report import Report
from ...core.runs import launch, owners, store
from ...core.selection.paper import PaperRule
from ...core.selection.rules import rule_of
from ...core.words import duration, listing
from ..parts import chart, datasets, navigation
from ..parts.graph import charts, editor
from ..parts.run import polling, run_panel
from ..parts.text import plain
from . import terms


def show(step: Step, words: DeltaGenerator, pictures: DeltaGenerator) -> bool:
    """Says whether a prediction has been made. It outlives a refresh, and a visit to another page."""
    key = step.digest()
    predictions: dict[str, str] = st.session_state.setdefault("predictions", {})
    if st.query_params.get("prediction") in step.choices:
        predictions[key] = st.query_params["prediction"]
    prediction = predictions.get(key)
    with words, st.container():
        # This is Markdown on purpose, because a lesson is its author's page.
        st.markdown(step.text)
        terms.show(f"{step.text} {step.question}")
        st.markdown(f"**{plain(step.question)}**")
        if prediction:
            st.markdown(plain(f"You predicted: {step.choices[prediction].lower()}."))
            if st.button("Ask again", icon=":material/replay:", type="tertiary"):
                del predictions[key]
                st.query_params.pop("prediction", None)
                st.rerun()
        elif choice := _ask(step, key):
            predictions[key] = st.query_params["prediction"] = choice
            st.rerun()
    with pictures:
        try:
            if step.ask in RUN_ASKS:
                _on_images(step, key, prediction)
            else:
                _on_graph(step, key, prediction)
        except LabError as error:
            st.error(plain(f"This step cannot be carried out. {error}"))
    return bool(prediction)


def _ask(step: Step, key: str) -> str | None:
    choice = st.radio(
        plain(step.question),
        step.choices,
        index=None,
        format_func=lambda outcome: plain(step.choices[outcome]),
        label_visibility="collapsed",
        key=f"choice_{key}",
    )
    if not st.button("Find out", type="primary", icon=":material/play_arrow:"):
        return None
    if not choice:
        st.info("Make a prediction first. A wrong one teaches the most.")
    return choice


def _on_graph(step: Step, key: str, prediction: str | None) -> None:
    if not prediction:
        editor.still(step.treated, key=key, marks_paths=False)
        return
    answer = answers.of_graph(step)
    _explain(step, answer, prediction)
    if answer.cloud and step.between:
        figure = charts.scatter(answer.cloud, *step.between)
        chart.show(figure, key="lesson_cloud", description=answer.sentence, height=300)
    elif answer.errors:
        chart.show(_errors(answer), key="lesson_errors", description=answer.sentence, height=220)
    editor.still(step.treated, key=key, marks_paths=True)
    st.page_link(
        navigation.page("graph"),
        label="Change this graph yourself",
        icon=":material/edit:",
        query_params={"graph": files.to_link(step.treated)},
    )


def _errors(answer: Answer) -> go.Figure:
    titles, errors = zip(*answer.errors, strict=True)
    figure = blank("Mean squared error", "").add_bar(
        x=[error.mean for error in errors],
        y=[*map(chart_text, titles)],
        orientation="h",
        error_x={"type": "data", "array": [error.standard_error for error in errors]},
        marker_color=[palette.BASELINE, palette.LABEL],
    )
    return figure.update_yaxes(autorange="reversed", ticklabelstandoff=6)


def _on_images(step: Step, key: str, prediction: str | None) -> None:
    assert step.run
    spec = step.run.spec()
    if not prediction:
        launch.ensure_worker()
        dataset = datasets.opened(spec.data, spec.seed)
        datasets.show_samples(dataset, spec.hold_out or dataset.test_domain)
        st.caption(
            f"Finding out trains real models, and takes about {duration(launch.foresee(spec, dataset)[0])}."
        )
        return
    runs: dict[str, str] = st.session_state.setdefault("lesson_runs", {})
    if spec.digest() not in runs or not owners.is_mine(runs[spec.digest()]):
        runs[spec.digest()] = launch.submit(spec, reuse=True)
    polling.follow_run(partial(_own_run, runs[spec.digest()]), partial(_watch, step, prediction))


def _own_run(run_id: str) -> store.Run:
    owners.check_mine(run_id)
    return store.get(run_id)


def _watch(step: Step, prediction: str, run: store.Run) -> None:
    # This container is always there, so that the chart keeps its place.
    with st.container():
        run_panel.show_state(run)
        if run.status in store.RESUMABLE:
            run_panel.resume_button(run.id)
        elif run.status == "finished" and run.report:
            _explain(step, answers.of_run(step, run.report), prediction)
    if run.report:
        _draw_run(step, run.report)
    st.page_link(
        navigation.page("runs"),
        label="Open the whole run",
        icon=":material/open_in_full:",
        query_params={"run": run.id},
    )


def _draw_run(step: Step, report: Report) -> None:
    fold = report.folds[0]
    selection = fold.selection
    if any(training.curves for training in fold.trainings):
        figure = learning_curves(fold.trainings)
        chart.show(figure, key="lesson_curves", description="Accuracy as each model trains")
        st.caption("Solid: the unseen domain. Dotted: the training domains.")
    elif selection and step.run:
        rule = PaperRule if step.ask == "paper-selection" else rule_of(step.run.rule)
        name = next((one.chart for one in rule.evidence(selection) if one.chart), None)
        if name:
            chart.show(**CHARTS[name].of(selection), key=f"lesson_{name}")


def _explain(step: Step, answer: Answer, prediction: str) -> None:
    came_out = listing(step.choices[outcome].lower() for outcome in answer.outcomes) or "no answer"
    with st.container(key="lesson_answer"):
        if prediction in answer.outcomes:
            st.success(f"**As you predicted.** {plain(answer.sentence)}")
        else:
            st.warning(f"**It came out otherwise: {plain(came_out)}.** {plain(answer.sentence)}")
        for paragraph in answers.explanation(step, answer):
            st.markdown(paragraph)
