"""A lesson as a student goes through it, a step at a time."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from ...core import hosting
from ...core.errors import LabError
from ...core.lessons import files, projector, shelf
from ...core.lessons.lesson import Draft
from ..parts import navigation, ui
from ..parts.text import plain
from . import address, step, voting
from .address import Unopened, go


def from_shelf() -> None:
    name, lesson = address.named_lesson()
    place = projector.Place(name, lesson, address.step_number(lesson))
    slide = projector.showing(place)
    if slide and not slide.is_revealed and not hosting.leads_class():
        # Finding out would give the answer away before the teacher does.
        voting.follow()
        return
    is_of_class = hosting.limits() and name not in shelf.own_files()
    on_prediction = partial(voting.count, place) if is_of_class else None
    show(lesson, place.number, {"lesson": name}, partial(_after, name, lesson), on_prediction)


def from_link() -> None:
    token = st.query_params["shared"]
    try:
        lesson = files.from_link(token)
    except LabError as error:
        raise Unopened(f"This link was not opened. {error}") from None
    number = address.step_number(lesson)
    with ui.row():
        st.caption("This lesson came in a link. It is not among your lessons yet.", width="content")
        if st.button("Keep it", icon=":material/bookmark_add:"):
            address.move_to(lesson=shelf.add(lesson), step=number)
    show(lesson, number, {"shared": token}, lambda _: onward_link(lesson))


def show(
    lesson: Draft,
    number: int,
    place: Mapping[str, str],
    at_end: Callable[[bool], None],
    on_prediction: Callable[[str], None] | None = None,
) -> None:
    """`place` is the lesson's address. `at_end` follows the last step, and is told if that is answered."""
    current = lesson.step[number - 1]
    st.caption(plain(f"{lesson.title} · step {number} of {len(lesson.step)}"))
    st.title(plain(current.title), anchor=False)
    words, pictures = st.columns([2, 3], gap="large")
    is_answered = step.show(current, step.key_of(lesson, number), words, pictures, on_prediction)
    with words.container(horizontal=True, vertical_alignment="center", key="lesson_onward"):
        if number > 1:
            go("Back", "arrow_back", {**place, "step": number - 1})
        if number < len(lesson.step):
            go("Next step", "arrow_forward", {**place, "step": number + 1}, primary=is_answered)
        else:
            at_end(is_answered)
        go("All lessons", "list", {})


def _after(name: str, lesson: Draft, is_answered: bool) -> None:
    lessons = shelf.shelf().lessons
    later = [*lessons][[*lessons].index(name) + 1 :]
    if lesson.onward or not later:
        onward_link(lesson)
    if later:
        label = plain(f"Next lesson: {lessons[later[0]].title}")
        go(label, "arrow_forward", {"lesson": later[0]}, primary=is_answered)


def onward_link(lesson: Draft) -> None:
    target = lesson.onward or "data"
    if entry := navigation.PAGES.get(target):
        label = f"Now try it yourself: {entry.title}" if lesson.onward else "Now try your own pictures"
        navigation.link_to(target, label)
    else:
        pages = ", ".join(navigation.PAGES)
        st.warning(plain(f"This lesson’s “onward” is “{target}”, which is no page. Choose from {pages}."))
