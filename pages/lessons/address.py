"""Reading and changing the address, which holds the open lesson and step."""

from collections.abc import Mapping

import streamlit as st

from ...core.errors import LabError
from ...core.lessons import shelf
from ...core.lessons.lesson import Draft, Lesson
from ..parts.text import plain


class Unopened(LabError):
    """The address names something that cannot be opened, so the list of lessons is shown in its place."""


def go(
    label: str, icon: str, address: Mapping[str, str | int], *, primary: bool = False, key: str | None = None
) -> None:
    """A button that leads to this page with these parameters."""
    st.button(
        label,
        icon=f":material/{icon}:",
        type="primary" if primary else "secondary",
        key=key,
        on_click=st.query_params.from_dict,
        args=[address],
    )


def move_to(**parameters: str | int) -> None:
    st.query_params.from_dict({name: str(value) for name, value in parameters.items()})
    st.rerun()


def named_lesson() -> tuple[str, Lesson]:
    name, (lessons, problems) = st.query_params.get("lesson", ""), shelf.shelf()
    if name in lessons:
        return name, lessons[name]
    if any(path.stem == name for path in problems.values()):
        raise Unopened(f"The lesson “{name}” is damaged. Its author’s list of lessons says how.")
    raise Unopened(f"There is no lesson called “{name}” here. It may have been renamed or removed.")


def step_number(lesson: Draft) -> int:
    number = st.query_params.get("step", "1")
    if number in [str(place + 1) for place in range(len(lesson.step))]:
        return int(number)
    st.warning(plain(f"This lesson has no step {number}. It may have been edited, so here is its first."))
    return 1
