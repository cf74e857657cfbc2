"""One exercise: answer it, and see on the graph why that is right or wrong."""

import secrets
from functools import lru_cache

import streamlit as st

from ...core.lessons.exercises.catalogue import EXERCISES
from ...core.lessons.exercises.exercise import Exercise
from ...core.words import listing
from ..parts import gallery, link, ui
from ..parts.graph import editor
from ..parts.text import plain
from . import terms
from .address import Unopened, go

MAX_SEED = 999_999_999


@lru_cache(maxsize=64)
def _made(name: str, seed: int) -> Exercise:
    return EXERCISES[name](seed)


def show() -> None:
    name = st.query_params["exercise"]
    if name not in EXERCISES:
        raise Unopened(f"There is no exercise called “{name}”. Choose from {listing(EXERCISES)}.")
    seed = _seed()
    exercise, key = _made(name, seed), f"{name}_{seed}"
    first_tries: dict[str, bool] = st.session_state.setdefault(f"first_tries_{name}", {})
    score = st.empty()
    st.title(exercise.title, anchor=False)
    words, pictures = st.columns([2, 3], gap="large")
    with words.container(key="lesson_text"):
        st.markdown(plain(exercise.text))
        terms.show(exercise.text)
    with words.container(key="lesson_question"):
        chosen = _ask(exercise, key)
        marking = None if chosen is None else exercise.mark(chosen)
        if marking:
            first_tries.setdefault(key, marking.is_right)
            with st.container(key="lesson_answer"):
                say, verdict = (st.success, "Right.") if marking.is_right else (st.warning, "Not quite.")
                say(f"**{verdict}** {plain(marking.why)}")
    with pictures:
        if exercise.pictures:
            rows = [gallery.Row(title, [*map(gallery.Tile, row)]) for title, row in exercise.pictures.items()]
            gallery.show(rows, key="exercise_pictures")
        if drawing := marking.drawing if marking else exercise.drawing:
            with st.container(key="exercise_graph"):
                editor.still(drawing.graph, key=key, highlight=drawing.highlight)
            st.caption(plain(drawing.caption))
    with words.container(horizontal=True, key="lesson_onward"):
        following = {"exercise": name, "seed": str((seed + 1) % (MAX_SEED + 1))}
        go("Another one", "casino", following, primary=bool(marking and marking.is_right))
        go("All lessons", "list", {})
    so_far = (
        f" · {sum(first_tries.values())} of {len(first_tries)} right at the first try" if first_tries else ""
    )
    score.caption(f"Exercise {seed}{so_far}")


def _seed() -> int:
    """An address without a seed is given one, so that copying it always shares this very exercise."""
    if "seed" in st.query_params:
        with ui.problems(st.warning, "Part of this link (seed) was left out."):
            return link.number(0, MAX_SEED)(st.query_params["seed"])
    st.query_params["seed"] = str(seed := secrets.randbelow(10_000))
    return seed


def _ask(exercise: Exercise, key: str) -> list[str] | None:
    """Gives the answer that was last sent, if there is one."""
    with st.form(f"exercise_{key}", border=False):
        st.markdown(f"**{plain(exercise.question)}**")
        if exercise.takes_several:
            with st.container(horizontal=True, gap="medium"):
                chosen = [
                    one for one, words in exercise.choices.items() if st.checkbox(words, key=f"{key}_{one}")
                ]
        else:
            one = st.radio(
                plain(exercise.question),
                exercise.choices,
                index=None,
                format_func=exercise.choices.__getitem__,
                horizontal=True,
                label_visibility="collapsed",
                key=f"{key}_choice",
            )
            chosen = [one] if one else []
        if st.form_submit_button("Check", type="primary", icon=":material/check:"):
            if not (chosen or exercise.takes_several):
                st.info("Choose an answer first.")
                return None
            st.session_state["exercise_answer"] = key, chosen
    answered, sent = st.session_state.get("exercise_answer", ("", None))
    return sent if answered == key else None
