"""One step of a lesson: predict, find out, and read why."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.causal import files
from ...core.lessons import answers
from ...core.lessons.answers import Answer
from ...core.lessons.lesson import Draft, Step
from ..parts import navigation, ui
from ..parts.component import component
from ..parts.text import plain
from . import evidence, terms

problems_shown = partial(ui.problems, opening="This step cannot be carried out.")


def key_of(lesson: Draft, number: int) -> str:
    return f"{lesson.digest()}_{number}"


def show(
    step: Step,
    key: str,
    words: DeltaGenerator,
    pictures: DeltaGenerator,
    on_prediction: Callable[[str], None] | None,
) -> bool:
    """Shows the step, and says whether a prediction has been made.

    The prediction is kept in the browser's tab, because in the address it would go along with a copied link.
    """
    predictions: dict[str, str] = st.session_state.setdefault("predictions", {})
    kept = component("tab_memory")(
        key="tab_memory", data={"key": key, "value": predictions.get(key)}, on_recalled_change=lambda: None
    )
    if (recalled := (kept.get("recalled") or {}).get(key)) in step.choices:
        predictions.setdefault(key, recalled)
    prediction = predictions.get(key)
    with words.container(key="lesson_text"):
        # This is Markdown on purpose, because a lesson is its author's page.
        st.markdown(step.text)
        terms.show(f"{step.text} {step.question}")
    with words.container(key="lesson_question"):
        st.markdown(f"**{plain(step.question)}**" if step.question.strip() else "")
        if prediction:
            st.markdown(plain(f"You predicted: {step.choices[prediction].lower()}."))
            if st.button("Ask again", icon=":material/replay:", type="tertiary"):
                predictions[key] = ""
                st.rerun()
        elif choice := _ask(step, key):
            predictions[key] = choice
            if on_prediction:
                on_prediction(choice)
            st.rerun()
    with pictures, problems_shown():
        if prediction:
            evidence.after(step, partial(explain, step, prediction))
            _lead_to_its_page(step)
        else:
            evidence.before(step)
    return bool(prediction)


def _ask(step: Step, key: str) -> str | None:
    choice = st.radio(
        plain(step.question) or "Your prediction",
        step.choices,
        index=None,
        format_func=lambda outcome: plain(step.choices[outcome]),
        label_visibility="collapsed",
        key=f"choice_{key}",
    )
    if not ui.start("Find out"):
        return None
    if not choice:
        st.info("Make a prediction first. A wrong one teaches the most.")
    return choice


def _lead_to_its_page(step: Step) -> None:
    if step.run and step.run.tries:
        spec, tried = step.run.spec(), ",".join(step.run.tries)
        query = {"data": spec.data, "hold_out": str(spec.hold_out), "tried": tried}
        navigation.link_to("augmentations", "Try your own recipe", "leaderboard", **query)
    elif step.trains:
        navigation.link_to("runs", "Open the whole run", "open_in_full", run=evidence.run_id(step))
    else:
        navigation.link_to("graph", "Change this graph yourself", "edit", graph=files.to_link(step.treated))


def explain(step: Step, prediction: str | None, answer: Answer) -> None:
    came_out, sentence = plain(answers.in_words(step, answer)), plain(answer.sentence)
    with st.container(key="lesson_answer"):
        if prediction is None:
            st.info(f"**The answer: {came_out}.** {sentence}")
        elif prediction in answer.outcomes:
            st.success(f"**As you predicted.** {sentence}")
        else:
            st.warning(f"**It came out otherwise: {came_out}.** {sentence}")
        for paragraph in answers.explanation(step, answer):
            st.markdown(paragraph)
