"""The recipe editor. The recipe is kept in the session, and the widgets are set from it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ...core.augment.catalogue import ALSO_CALLED, CATALOGUE
from ...core.augment.recipe import MAX_STEPS, Recipe, Step
from ..parts import strength, ui
from ..parts.recipes import FIELD
from ..parts.text import plain


def edit() -> None:
    recipe: Recipe = st.session_state[FIELD.key]
    for place, step in enumerate(recipe.steps):
        with st.container(border=True, key=f"step_{place}", gap="xsmall"):
            _step(place, step)
    st.selectbox(
        "Add a step",
        CATALOGUE,
        index=None,
        format_func=lambda name: f"{CATALOGUE[name].title} · {ALSO_CALLED.get(name, '')}".strip(" ·"),
        filter_mode="contains",
        placeholder=f"Search {len(CATALOGUE)} steps, such as zoom or flip",
        key="new_step",
        on_change=_add,
        disabled=len(recipe.steps) >= MAX_STEPS,
    )


def _step(place: int, step: Step) -> None:
    entry, order = step.augmentation, _order()
    with ui.row():
        st.markdown(f"**{place + 1}\\. {plain(entry.title)}**", width="stretch")
        button = partial(st.button, type="tertiary", args=[place, order])
        if place:
            button("Up", icon=":material/arrow_upward:", key=f"up_{place}_{order}", on_click=_lift)
        button("Remove", icon=":material/close:", key=f"remove_{place}_{order}", on_click=_remove)
    st.caption(plain(entry.simulates))
    if entry.strength:
        strength.range_slider(entry.strength, **_following(place, step, "range"))
    if not entry.is_kept_in_use:
        tied = _following(place, step, "probability")
        st.slider("Share of pictures it is applied to", 0.0, 1.0, step=0.05, format="percent", **tied)


def _following(place: int, step: Step, field: str) -> dict[str, Any]:
    """Arguments that tie a widget to one field of a step."""
    key = f"{field}_{place}_{step.name}"
    if st.session_state.get(key) != getattr(step, field):
        st.session_state[key] = getattr(step, field)

    def adopt() -> None:
        steps = _steps()
        if place < len(steps) and steps[place].name == step.name:
            steps[place] = steps[place].but(**{field: np.round(st.session_state[key], 6).tolist()})
            _keep(steps)

    return {"key": key, "on_change": adopt}


def _steps() -> list[Step]:
    return list(st.session_state[FIELD.key].steps)


def _keep(steps: Sequence[Step]) -> None:
    st.session_state[FIELD.key] = Recipe.checked(steps=steps)


def add(name: str) -> None:
    if name not in (step.name for step in _steps()):
        _keep([*_steps(), Step.parse(name)][:MAX_STEPS])


def _add() -> None:
    if name := st.session_state["new_step"]:
        _keep([*_steps(), Step.parse(name)])
    st.session_state["new_step"] = None


def _order() -> str:
    return "_".join(step.name for step in _steps())


def _remove(place: int, order: str) -> None:
    # A click may come from the list as it was before the last one.
    if order == _order():
        _keep([step for other, step in enumerate(_steps()) if other != place])


def _lift(place: int, order: str) -> None:
    if order != _order():
        return
    steps = _steps()
    steps[place - 1 : place + 1] = reversed(steps[place - 1 : place + 1])
    _keep(steps)
