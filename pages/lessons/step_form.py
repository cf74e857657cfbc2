"""The fields of the step that is being written, and what the engine makes of it."""

from typing import Any

import streamlit as st

from ...core.data import catalogue
from ...core.errors import LabError
from ...core.lessons import answers, new_steps, preparation
from ...core.lessons.lesson import ALWAYS, GraphAsk, Step
from ...core.runs import naming
from ..parts import ui
from ..parts.text import plain
from ..simulator import controls
from . import evidence
from .step import problems_shown

KINDS: dict[GraphAsk, str] = {
    "independence": "Whether two nodes go together",
    "shortcut": "Whether a model can take a shortcut",
    "new-domain": "A model’s errors at a new site",
    "treatment": "What augmenting or intervening does to those errors",
}
SIMULATED = ("new-domain", "treatment")


def edit(step: Step, number: int, key: str) -> Step:
    """Gives the step as its fields now have it. A change that makes no sense is named, and left out."""
    st.subheader(f"Step {number}", anchor=False)
    title = st.text_input("Title of the step", step.title, key=f"step_title_{key}")
    text = st.text_area(
        "What to read first",
        step.text,
        height=120,
        key=f"step_text_{key}",
        help="**Two stars** make text bold.",
    )
    step = step.but(title=title, text=text)
    if step.trains:
        _about_run(step)
    else:
        step = _about_graph(step, key)
    step = step.but(question=_question(step, key))
    return step.but(explain=_explanations(step, key))


def show_outcome(step: Step) -> None:
    with problems_shown():
        evidence.before(step)
        if answer := preparation.known_answer(step):
            st.info(plain(f"The engine’s answer: {answers.in_words(step, answer)}. {answer.sentence}"))


def _about_run(step: Step) -> None:
    assert step.run
    spec = step.run.spec()
    images = catalogue.titles().get(catalogue.family(spec.data), spec.data)
    left_out = f", with {spec.hold_out} left out" if spec.hold_out else ""
    st.caption(plain(f"It trains on {images}{left_out}: {naming.settings(spec)}."))


def _about_graph(step: Step, key: str) -> Step:
    names, place = step.untreated.names, [*map(str, KINDS)].index(step.ask)
    ask = ui.choose("What the engine finds out", KINDS, index=place, key=f"ask_{key}")
    step = step if ask == step.ask else new_steps.asking(step, ask)
    key, changes = f"{key}_{ask}", dict[str, Any]()
    if ask == "independence" and step.between:
        *ends, held = st.columns(3)
        changes["between"] = [
            column.selectbox(label, names, names.index(name), key=f"{label}_{key}")
            for column, label, name in zip(ends, ("One node", "The other"), step.between, strict=True)
        ]
        changes["given"] = held.multiselect("Held still", names, step.given, key=f"given_{key}")
    for column, (field, label) in zip(
        st.columns(2), (("augment", "Augment"), ("intervene", "Intervene on")), strict=True
    ):
        changes[field] = column.multiselect(label, names, getattr(step, field), key=f"{field}_{key}")
    with ui.slot():
        if ask in SIMULATED:
            with st.expander("Settings of the simulation", key=f"settings_{key}"):
                changes["settings"] = controls.typed(step.settings, key)
    with ui.slot():
        try:
            return new_steps.revised(step, **changes)
        except LabError as error:
            st.warning(plain(f"{error} Until then, the step stays as it was."))
            return step


def _question(step: Step, key: str) -> str:
    """The field follows a question that changed with the step's kind or nodes, unless it was just retyped."""
    field, before = f"question_{key}", st.session_state.get("question_shown")
    typed = st.session_state.get(field)
    if typed != step.question and (typed is None or before == (field, typed)):
        st.session_state[field] = step.question
    question = st.text_input("Question", key=field)
    st.session_state["question_shown"] = field, question
    return question


def _explanations(step: Step, key: str) -> dict[str, str]:
    labels = {ALWAYS: "Whatever comes out"} | {
        one: f"Only after “{words}”" for one, words in step.choices.items()
    }
    with st.expander("What to say after the answer", key=f"explanations_{key}"):
        texts = {
            outcome: st.text_area(
                plain(label),
                step.explain.get(outcome, ""),
                height=68,
                key=f"explain_{key}_{step.ask}_{outcome}",
            )
            for outcome, label in labels.items()
        }
        if step.spare_explain:
            st.caption("What you wrote for another kind of step is kept, and returns with that kind.")
    return {
        outcome: text for outcome, text in texts.items() if text.strip() or step.explain.get(outcome) == text
    }
