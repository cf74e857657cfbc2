"""Choosing what SDA tries."""

import streamlit as st

from ...core.augment.catalogue import CATALOGUE, REMEDIES
from ...core.augment.recipe import Recipe, Step, parse_candidates
from ...core.selection.rules import rule_of
from . import link, ui
from .strength import range_slider

TABLE_5 = "rotation:-15..15,rotation:-45..45,rotation:-90..90,rotation:0..180,rotation"


def _texts(candidates: str) -> list[str]:
    return [recipe.text for recipe in parse_candidates(candidates)]


FIELD = link.Field("candidates", [], _texts, ",".join)


def pick() -> list[str] | None:
    """Gives None if the rule's usual candidates are to be tried."""
    chosen = st.multiselect(
        "Candidates",
        list(dict.fromkeys([*CATALOGUE, *REMEDIES, *st.session_state[FIELD.key]])),
        format_func=lambda text: Recipe.parse(text).title,
        key=FIELD.key,
        persist_state="session",
        placeholder="The usual ones. Choose others here, or with the buttons below",
    )
    with st.container(horizontal=True):
        st.button("The paper’s ten", on_click=_replace, args=["paper"])
        st.button("The usual remedies", on_click=_replace, args=["remedies"])
        st.button("Five ranges of rotation (Table 5)", on_click=_replace, args=[TABLE_5])
        st.button(f"All {len(CATALOGUE)}", on_click=_replace, args=["all"])
        with st.popover("Add one at another strength"):
            _add_form()
    return chosen or None


def _add_form() -> None:
    name = ui.choose("Augmentation", {name: one.title for name, one in CATALOGUE.items()})
    if strength := CATALOGUE[name].strength:
        step = Step.checked(name=name, range=range_slider(strength, key=f"candidate_range_{name}"))
    else:
        step = Step.checked(name=name, probability=st.slider("Probability", 0.0, 1.0, 0.5, 0.05))
    usual = rule_of(st.session_state["rule"]).usual_candidates
    together = ",".join([*(st.session_state[FIELD.key] or [usual]), step.text])
    st.button("Add to the candidates", on_click=_replace, args=[together])


def _replace(candidates: str) -> None:
    st.session_state[FIELD.key] = _texts(candidates)
