"""A recipe as a file to keep or open, and as code."""

import streamlit as st

from ...core.augment import albumentations_export
from ...core.augment.export import torchvision_code
from ...core.augment.recipe import Recipe
from ...core.data.images import Dataset
from ..parts import recipes, ui
from ..parts.text import plain


def show(dataset: Dataset | None, recipe: Recipe) -> None:
    if not (box := ui.fold("Share, save, open or export this recipe", "export_open")):
        return
    channels, side = (dataset.channels, dataset.side) if dataset else (3, albumentations_export.USUAL_SIDE)
    code, refusal = torchvision_code(recipe, channels), albumentations_export.refusal(recipe)
    other = "" if refusal else albumentations_export.albumentations_code(recipe, channels, side)
    with box:
        st.markdown(
            "This page’s address holds the recipe, the pictures and the scoreboard. Copy it to share."
        )
        with st.container(horizontal=True):
            ui.download("Recipe (JSON)", recipe.to_file(), "recipe.json")
            ui.download("torchvision code", code, "recipe.py")
            ui.download("Albumentations code", other, "recipe_albumentations.py", disabled=bool(refusal))
        if refusal:
            st.caption(plain(refusal))
        recipes.open_file()
        of_torchvision, of_albumentations = st.tabs(["torchvision", "Albumentations"])
        of_torchvision.code(code, height=320)
        if refusal:
            of_albumentations.markdown(plain(refusal))
        else:
            of_albumentations.code(other)
