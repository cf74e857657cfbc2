"""A lesson on the projector: a step to a screen, with its answer hidden until it is revealed."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from ...core import hosting
from ...core.errors import LabError
from ...core.lessons import preparation
from ...core.lessons.answers import Answer
from ...core.lessons.projector import Slide
from ..parts import ui
from ..parts.component import component
from ..parts.text import plain
from . import address, evidence, reader, tally
from . import step as step_view
from .address import Unopened

KEY = "presenter"


def show() -> None:
    name, lesson = address.named_lesson()
    if not hosting.leads_class():
        raise Unopened(
            "Only the host can present. If that is you, open the host’s link, which the terminal that "
            "started SDA Lab has printed."
        )
    slide = Slide(name, lesson, address.step_number(lesson), st.query_params.get("revealed") == "1")
    with suppress(LabError):  # The slide's pictures meet the same problem, and say what it is.
        if slide.is_revealed and (answer := preparation.known_answer(slide.step)):
            slide = replace(slide, answer=Answer(answer.outcomes, answer.sentence))
    # Each step has two places: with its answer hidden, and with it revealed.
    place, last = 2 * (slide.number - 1) + slide.is_revealed, 2 * len(lesson.step) - 1
    component("presenter", isolate_styles=False)(
        key=KEY,
        data={"place": place, "last": last},
        on_place_change=lambda: _turn(name, st.session_state[KEY].get("place")),
    )
    with st.container(key="slide"):
        _slide(slide)
    with ui.row(key="slide_controls"):
        _controls(slide, place, last)


def _turn(name: str, place: int | None) -> None:
    if place is not None:
        revealed = {"revealed": "1"} if place % 2 else {}
        st.query_params.from_dict({"lesson": name, "step": str(place // 2 + 1), "present": "1", **revealed})


def _slide(slide: Slide) -> None:
    step = slide.step
    st.title(plain(step.title), anchor=False)
    words, pictures = st.columns(2, gap="medium")
    with words:
        with st.container(key="lesson_text"):
            if not slide.is_revealed:
                st.markdown(step.text)
        st.container(key="slide_question").markdown(
            f"**{plain(step.question)}**" if step.question.strip() else ""
        )
        tally.show(slide)
        if slide.answer:
            step_view.explain(step, None, slide.answer)
    with pictures:
        with ui.slot(), step_view.problems_shown():
            if slide.is_revealed:
                evidence.after(step, say=lambda _: None)
            else:
                evidence.before(step)
        if hosting.limits() and not slide.is_revealed:
            tally.invite()


def _controls(slide: Slide, place: int, last: int) -> None:
    turn = partial(st.button, on_click=_turn)
    turn("Back", icon=":material/arrow_back:", args=[slide.name, place - 1], disabled=not place)
    if place == last:
        reader.onward_link(slide.lesson)
    else:
        label, icon = ("Next step", "arrow_forward") if slide.is_revealed else ("Reveal", "visibility")
        # The key names the place, so that a double click cannot reveal the next step's answer.
        turn(
            label, icon=f":material/{icon}:", type="primary", args=[slide.name, place + 1], key=f"on_{place}"
        )
    position = f"Step {slide.number} of {len(slide.lesson.step)}"
    st.caption(f"{position} · ← → turn · F fills the screen", width="stretch")
    if hosting.limits():
        tally.menu(slide)
    address.go("Leave", "close", {})
