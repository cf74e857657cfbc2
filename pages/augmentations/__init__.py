"""Build a recipe, and see what it does to pictures, to a small network, and to their graph."""

import numpy as np
import streamlit as st
import torch
from streamlit.delta_generator import DeltaGenerator

from ...core import hosting
from ...core.augment.preparation import resized
from ...core.augment.recipe import Recipe
from ...core.data.images import Dataset, Pixels
from ...core.data.splits import sample
from ...core.preview import cautions, pictures
from ...core.selection.guarded.graph_meter import GraphMeter
from ..parts import gallery, link, recipes, ui
from ..parts.graph import measured
from ..parts.text import plain
from ..server import page_queue
from . import board, builder, export, source

DRAWS, SWEEP_STEPS = 7, 8
CHECKED_SIDE, MEASURED_SITES = 48, 24

FIELDS = {
    **source.FIELDS,
    **board.FIELDS,
    "recipe": recipes.FIELD,
    "draw": link.Field("draw_seed", 0, link.number(0, 2**32)),
}

# A preview is small, and should leave the other cores to a run.
torch.set_num_threads(1)


def render() -> None:
    st.title("Which augmentation helps at a new site?")
    st.markdown(
        "An augmentation changes each training picture at random. A good one scrambles what marks the "
        "**site** and keeps what shows the **class**. Move a slider, and then try it on a model."
    )
    link.adopt("augmentations", FIELDS)
    controls, preview = st.columns([1, 2], gap="large")
    below = st.container()
    with controls:
        shown = source.pick()
        _recipe_and_effects(shown, preview.container(), below)
    if shown.dataset:
        with preview:
            board.show(st.session_state["data"], shown.dataset, st.session_state[recipes.FIELD.key])
    link.publish("augmentations", FIELDS)


@page_queue.fragment
def _recipe_and_effects(shown: source.Source, beside: DeltaGenerator, below: DeltaGenerator) -> None:
    # The address is updated before the pictures are sent, so that a refresh at any moment brings them back.
    link.publish("augmentations", FIELDS)
    recipe, seed = st.session_state[recipes.FIELD.key], st.session_state["draw_seed"]
    with beside:
        # The draws come first, because they are what a moving slider waits for.
        _draws(shown, recipe, seed)
    page_queue.let_browser_draw()
    builder.edit()
    with beside:
        with ui.slot():
            for caution in _cautions(shown, recipe):
                st.warning(plain(caution))
        _sweep(shown, recipe, seed)
    with below:
        if shown.dataset:
            _graph(shown.dataset, recipe)
        export.show(shown.dataset, recipe)


def _graph(dataset: Dataset, recipe: Recipe) -> None:
    # Measuring takes several times as long as all else that follows a slider, so a class finds it folded.
    if box := ui.fold("How the sites differ, as a graph", "site_graph_open", expanded=not hosting.limits()):
        with box:
            found = _meter(dataset.fingerprint, dataset).under(recipe)
            measured.show(found, st.session_state["data"], dataset, builder.add)


@st.cache_resource(max_entries=4, ttl=3600, show_spinner="Measuring what marks the site…")
def _meter(fingerprint: str, _dataset: Dataset) -> GraphMeter:
    # Each site needs a sample of its own, so hundreds of them could not follow a slider.
    return GraphMeter(_dataset.training_images(_dataset.domain_names[:MEASURED_SITES]), seed=0)


def _draws(shown: source.Source, recipe: Recipe, seed: int) -> None:
    with ui.row():
        st.markdown(f"Each original (framed), then {DRAWS} draws of it.", width="stretch")
        st.button("Draw again", icon=":material/casino:", on_click=_advance, args=["draw_seed"])
        if shown.dataset and st.button("Other pictures", icon=":material/image:"):
            _advance("picture_seed")
            st.rerun()  # The pictures are picked outside this fragment.
    rows = []
    for place, (title, picture) in enumerate(shown.pictures):
        variants = pictures.draws_of(
            picture, recipe, DRAWS, seed * len(shown.pictures) + place, shown.examples
        )
        rows.append((title, [picture, *variants]))
    gallery.show_draws(rows, key="draws")


def _advance(key: str) -> None:
    st.session_state[key] += 1


def _cautions(shown: source.Source, recipe: Recipe) -> list[str]:
    if not recipe.steps:
        return ["The recipe is empty, so the pictures stay as they are. Add a step."]
    if shown.dataset:
        some = _checked_pictures(shown.dataset.fingerprint, shown.dataset)
    else:
        some = np.stack([resized(picture[None].copy(), CHECKED_SIDE)[0] for _, picture in shown.pictures])
    return cautions.check(pictures.as_floats(some, CHECKED_SIDE), recipe)


@st.cache_resource(max_entries=4, ttl=3600, show_spinner=False)
def _checked_pictures(fingerprint: str, _dataset: Dataset) -> Pixels:
    per_domain = -(-cautions.DRAWS // len(_dataset.domain_names))
    return sample(_dataset.pool, per_domain, seed=0)[: cautions.DRAWS].pixels()


def _sweep(shown: source.Source, recipe: Recipe, seed: int) -> None:
    steps = [step for step in recipe.steps if step.range]
    if not (box := ui.fold("Sweep one picture across each range", "sweep_open")):
        return
    with box:
        if not steps:
            st.markdown("No step of this recipe has a range. Add one that does, such as hue or blur.")
            return
        choices = dict(shown.pictures)
        picture = choices[st.selectbox("Picture", choices, width=240)]
        rows = []
        for step in steps:
            swept = pictures.sweep(picture, step, SWEEP_STEPS, seed, shown.examples)
            rows.append(gallery.Row(step.augmentation.title, [gallery.Tile(*one) for one in swept]))
        gallery.show(rows, key="sweep")
