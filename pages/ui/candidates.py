"""Choosing what SDA tries."""

import streamlit as st

from ...core.augment.catalogue import CATALOGUE, PAPER, Strength
from ...core.augment.recipe import Recipe, Step, parse_candidates
from . import link

TABLE_5 = "rotation:-15..15,rotation:-45..45,rotation:-90..90,rotation:0..180,rotation"


def _texts(candidates: str) -> list[str]:
    return [recipe.text for recipe in parse_candidates(candidates)]


FIELD = link.Field("candidates", [entry.name for entry in PAPER], _texts, ",".join)


def pick() -> list[str]:
    chosen = st.multiselect(
        "Candidates",
        list(dict.fromkeys([*CATALOGUE, *st.session_state[FIELD.key]])),
        format_func=lambda text: Recipe.parse(text).title,
        key=FIELD.key,
        persist_state="session",
        placeholder="Choose at least one",
    )
    with st.container(horizontal=True):
        st.button("The paper’s ten", on_click=_replace, args=["paper"])
        st.button("Five ranges of rotation (Table 5)", on_click=_replace, args=[TABLE_5])
        with st.popover("Add one at another strength"):
            _add_form()
    return chosen


def range_slider(
    strength: Strength, key: str, value: tuple[float, float] | None = None
) -> tuple[float, float]:
    low, high = st.slider(
        f"Range of the {strength.meaning}",
        float(strength.limits[0]),
        float(strength.limits[1]),
        tuple(map(float, value or strength.default)),
        float(strength.increment),
        format=f"%g{strength.unit.replace('%', '%%')}",
        key=key,
    )
    return round(low, 6), round(high, 6)


def _add_form() -> None:
    name = st.selectbox("Augmentation", CATALOGUE, format_func=lambda name: CATALOGUE[name].title)
    if strength := CATALOGUE[name].strength:
        step = Step.checked(name=name, range=range_slider(strength, f"candidate_range_{name}"))
    else:
        step = Step.checked(name=name, probability=st.slider("Probability", 0.0, 1.0, 0.5, 0.05))
    together = ",".join([*st.session_state[FIELD.key], step.text])
    st.button("Add to the candidates", on_click=_replace, args=[together])


def _replace(candidates: str) -> None:
    st.session_state[FIELD.key] = _texts(candidates)
