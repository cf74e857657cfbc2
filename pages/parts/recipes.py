"""The user's recipe, which follows them from page to page."""

import streamlit as st

from ...core.augment.recipe import Recipe
from ...core.errors import LabError
from . import link
from .text import plain

FIELD = link.Field(
    "recipe",
    Recipe.parse("rotation"),
    # A plus sign in an address that was typed by hand arrives as a space.
    lambda text: Recipe.parse(text.replace(" ", "+")),
    lambda recipe: recipe.text,
)


def open_file() -> None:
    st.file_uploader("Open a recipe", type="json", key="recipe_file", on_change=_open, max_upload_size=1)
    if problem := st.session_state.pop("recipe_problem", ""):
        st.error(plain(problem))


def _open() -> None:
    if file := st.session_state["recipe_file"]:
        try:
            st.session_state[FIELD.key] = Recipe.from_file(file.getvalue())
        except LabError as error:
            st.session_state["recipe_problem"] = f"{error} Your recipe is unchanged."
