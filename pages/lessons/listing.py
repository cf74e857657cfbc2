"""The list of lessons and exercises, with what a teacher can do to each."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core import hosting
from ...core.errors import LabError
from ...core.lessons import files, preparation, projector, shelf
from ...core.lessons.exercises.catalogue import EXERCISES
from ...core.lessons.lesson import Lesson
from ...core.runs import launch, store
from ...core.words import counted
from ..parts import ui
from ..parts.run import polling, run_panel
from ..parts.text import plain
from . import sharing
from .address import go


def show() -> None:
    lessons, problems = shelf.shelf()
    st.title("Why do models fail somewhere new?", anchor=False)
    st.markdown("Each lesson takes about five minutes, and assumes only the ones before it.")
    if (slide := projector.current()) and not hosting.leads_class():
        with ui.row():
            st.info(
                plain(f"Your teacher is presenting “{slide.lesson.title}”."), icon=":material/co_present:"
            )
            go("Join and vote", "how_to_vote", {"vote": 1}, primary=True)
    with ui.slot():
        for problem, path in problems.items():
            if shelf.may_delete(path):
                _damaged(problem, path)
        for place, (name, lesson) in enumerate(lessons.items(), 1):
            _row(place, name, lesson)
    st.header("Exercises", anchor=False)
    st.markdown("The computer makes a new one each time, marks it, and shows why.")
    for name, kind in EXERCISES.items():
        with ui.row(border=True):
            _about(kind.title, kind.summary)
            go("Practise", "quiz", {"exercise": name}, key=f"practise_{name}")
    _for_teachers()


def _about(title: str, summary: str) -> DeltaGenerator:
    place = st.container(gap="xxsmall")
    place.markdown(f"**{plain(title)}**")
    place.caption(plain(summary))
    return place


def _damaged(problem: str, path: Path) -> None:
    with ui.row(border=True):
        st.markdown(f":red-badge[Damaged] {plain(problem)}", width="stretch")
        with st.popover("Delete", icon=":material/delete:", key=f"damaged_{path.name}"):
            _offer_deleting(path)


def _offer_deleting(path: Path) -> None:
    st.caption(plain(f"Deleting removes the file {path.name} for good."))
    # The key names the file, so that a second click cannot pass on to the next lesson.
    st.button("Delete this lesson", key=f"delete_lesson_{path.name}", on_click=shelf.delete, args=[path])


def _row(place: int, name: str, lesson: Lesson) -> None:
    with ui.row(border=True, key=f"lesson_row_{place}"):
        unsaved = " It has unsaved changes." if shelf.has_draft(name) else ""
        with _about(
            f"{place}. {lesson.title}", f"{lesson.summary} {counted(len(lesson.step), 'step')}.{unsaved}"
        ):
            if hosting.leads_class() and any(step.trains for step in lesson.step):
                with ui.problems(st.caption):
                    polling.follow(
                        partial(preparation.runs_of, lesson), list, partial(_readiness, name, lesson)
                    )
        go("Begin", "play_arrow", {"lesson": name}, primary=place == 1, key=f"begin_{place}")
        if hosting.leads_class():
            go("Present", "co_present", {"lesson": name, "present": 1}, key=f"present_{place}")
        if hosting.leads_class() or name in shelf.own_files():
            _more(name, lesson)


def _more(name: str, lesson: Lesson) -> None:
    if menu := ui.menu("More", None, f"more_{name}"):
        with menu:
            go("Edit", "edit", {"edit": name}, key=f"edit_{name}")
            sharing.offer(name, lesson)
            if path := shelf.own_files().get(name):
                _offer_deleting(path)


def _readiness(name: str, lesson: Lesson, runs: list[store.Run | None]) -> None:
    done = sum(bool(run and run.status == "finished") for run in runs)
    if done == len(runs):
        st.caption(":material/bolt: Prepared: no step makes a class wait.")
    elif all(runs):
        launch.ensure_worker()
        words = f"Preparing: {done} of {counted(len(runs), 'run')} done. You can leave this page."
        ui.progress(run_panel.share_done(runs), words)
    else:
        _offer_preparing(name, lesson)


def _offer_preparing(name: str, lesson: Lesson) -> None:
    if st.button(
        "Prepare this lesson",
        icon=":material/bolt:",
        type="tertiary",
        key=f"prepare_{name}",
        help="Trains its models now, so that no step makes a class wait.",
    ):
        st.session_state["unprepared"] = {name: preparation.prepare(lesson)}
        st.rerun()
    for problem in st.session_state.get("unprepared", {}).get(name) or preparation.failures(lesson):
        st.warning(plain(problem))


def _for_teachers() -> None:
    st.header("Write your own", anchor=False)
    st.markdown("Make steps of your graphs, simulations, recipes and runs, and give each a question.")
    with st.container(horizontal=True):
        label = "Go on with your new lesson" if shelf.has_draft(shelf.NEW) else "Write a lesson"
        go(label, "edit_note", {"edit": shelf.NEW})
        with st.popover("Add a lesson’s file", icon=":material/upload:"):
            st.file_uploader("A lesson, as TOML", key="lesson_file", on_change=_add_file, max_upload_size=1)
            if outcome := st.session_state.get("lesson_file_outcome"):
                st.markdown(plain(outcome))
    if not hosting.limits():
        st.caption("Lessons are text files in this folder, which you can also edit by hand.")
        st.code(str(shelf.teachers_folder()), language=None)
    elif not hosting.leads_class():
        st.caption(
            "Are you the teacher? To present, open the host’s link that SDA Lab’s terminal has printed."
        )


def _add_file() -> None:
    outcome = ""
    if file := st.session_state["lesson_file"]:
        try:
            shelf.add(lesson := files.from_elsewhere(file.getvalue()))
            outcome = " ".join([f"“{lesson.title}” is now in the list.", *preparation.problems(lesson)])
        except LabError as error:
            outcome = f"{file.name} was not added. {error}"
    st.session_state["lesson_file_outcome"] = outcome
