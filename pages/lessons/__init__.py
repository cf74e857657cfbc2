"""The list of lessons. `?lesson=NAME&step=N` opens one."""

import streamlit as st

from ...core import hosting
from ...core.lessons import shelf
from ...core.lessons.lesson import Lesson
from ...core.paths import ASSETS
from ...core.words import counted
from ..parts import navigation
from ..parts.text import plain
from . import step


def render() -> None:
    lessons, problems = shelf.shelf()
    name, number = st.query_params.get("lesson"), st.query_params.get("step", "1")
    if name in lessons:
        numbers = [str(place + 1) for place in range(len(lessons[name].step))]
        if number not in numbers:
            st.warning(
                plain(f"This lesson has no step {number}. It may have been edited, so here is its first.")
            )
        _lesson(lessons, name, int(number) if number in numbers else 1)
        return
    if name is not None:
        st.warning(plain(f"There is no lesson called “{name}” here. It may have been renamed or removed."))
    _listing(lessons, problems)


def _go(
    label: str, icon: str, *, primary: bool = False, key: str | None = None, **address: str | int
) -> None:
    st.button(
        label,
        icon=f":material/{icon}:",
        type="primary" if primary else "secondary",
        key=key,
        on_click=st.query_params.from_dict,
        args=[address],
    )


def _listing(lessons: dict[str, Lesson], problems: list[str]) -> None:
    st.title("Why do models fail somewhere new?", anchor=False)
    st.markdown("Each lesson takes about five minutes, and assumes only the ones before it.")
    for problem in problems:
        st.warning(plain(problem))
    for place, (name, lesson) in enumerate(lessons.items(), 1):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                st.markdown(f"**{place}\\. {plain(lesson.title)}**")
                st.caption(plain(f"{lesson.summary} {counted(len(lesson.step), 'step')}."))
            _go("Begin", "play_arrow", primary=place == 1, key=f"begin_{place}", lesson=name)
    if hosting.limits():
        return
    with st.expander("For teachers: edit a lesson, or write your own"):
        st.markdown(
            "A lesson is a text file. Download one, change it in any text editor, and save it in the "
            "folder below. "
            "Under the same name it replaces ours, and under a new name it is added. Then reload this page."
        )
        st.code(str(shelf.teachers_folder()), language=None)
        with st.container(horizontal=True):
            for path in sorted((ASSETS / "lessons").glob("*.toml")):
                st.download_button(
                    path.name, path.read_bytes, path.name, icon=":material/download:", on_click="ignore"
                )


def _lesson(lessons: dict[str, Lesson], name: str, number: int) -> None:
    lesson = lessons[name]
    current = lesson.step[number - 1]
    st.caption(plain(f"{lesson.title} · step {number} of {len(lesson.step)}"))
    st.title(plain(current.title), anchor=False)
    words, pictures = st.columns([2, 3], gap="large")
    is_answered = step.show(current, words, pictures)

    later = [*lessons][[*lessons].index(name) + 1 :]
    with words.container(horizontal=True, vertical_alignment="center"):
        if number > 1:
            _go("Back", "arrow_back", lesson=name, step=number - 1)
        if number < len(lesson.step):
            _go("Next step", "arrow_forward", primary=is_answered, lesson=name, step=number + 1)
        elif later:
            _go(
                plain(f"Next lesson: {lessons[later[0]].title}"),
                "arrow_forward",
                primary=is_answered,
                lesson=later[0],
            )
        else:
            st.page_link(
                navigation.page("data"), label="Now try your own images", icon=":material/photo_library:"
            )
        _go("All lessons", "list")
