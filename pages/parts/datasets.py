"""Choosing a data set, and looking at it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ...core import hosting
from ...core.data import blood, catalogue
from ...core.data.images import Dataset
from ...core.data.imports import library
from ...core.data.imports.source import Progress
from ...core.data.mnist import Colouring
from ...core.data.names import BLOOD, DIGITS
from ...core.data.splits import showcase, typical
from ...core.errors import LabError
from ...core.words import counted
from . import gallery, link, navigation, ui
from .text import plain

SHOWN_DOMAINS = 8
# An opened data set is reused for this long, so that a slider need not wait for a check of its files.
TRUSTED_SECONDS = 20


def _present(name: str) -> str:
    if catalogue.family(name) not in catalogue.titles(name):
        raise LabError(f"The data set “{name}” is not here. It may have been deleted, or have expired.")
    _colouring(name)
    return name


def _colouring(name: str) -> Colouring:
    return Colouring.parse(name.partition(":")[2])


# Every page uses the same key, so that the chosen data set follows the user from page to page.
FIELD = link.Field("data", next(iter(catalogue.BENCHMARKS)), _present)


def pick() -> str:
    # The chosen data set is always listed, because a link may name someone else's.
    titles = catalogue.titles(st.session_state[FIELD.key])
    if catalogue.family(st.session_state[FIELD.key]) not in titles:
        st.session_state[FIELD.key] = FIELD.default
    name = st.session_state[FIELD.key]
    st.session_state["data_family"] = catalogue.family(name)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        ui.choose("Pictures", titles, key="data_family", on_change=_adopt_family)
        if catalogue.family(name) == catalogue.COLORED:
            with st.popover("Adjust", icon=":material/tune:"), st.container(width=340):
                _adjust(_colouring(name))
    if name == BLOOD and not library.stored(BLOOD):
        offer_blood_cells()
        st.button("Use digits, with no download", on_click=st.session_state.update, args=[{"data": DIGITS}])
        st.stop()
    return name


def offer_blood_cells() -> None:
    st.markdown(f"Real white blood cells from three laboratories are a download of {blood.MEGABYTES} MB.")
    st.caption(plain(blood.CREDITS))
    if not hosting.leads_class():
        st.info("Your teacher has not added them to this server.")
    elif st.button("Download the blood cells", type="primary", icon=":material/download:"):
        with ui.problems():
            with progress_bar() as progress, hosting.for_host():
                catalogue.locate(BLOOD, progress=progress)
            st.rerun()


def _adopt_family() -> None:
    st.session_state[FIELD.key] = st.session_state["data_family"]


def _adjust(colouring: Colouring) -> None:
    labels = [
        "Labels that are wrong",
        *(f"Colours flipped in the {name} site" for name in ("first", "second", "test")),
    ]

    def adopt() -> None:
        noise, *rates = (round(st.session_state[label], 2) for label in labels)
        st.session_state[FIELD.key] = catalogue.coloured(
            Colouring.checked(label_noise=noise, flip_rates=rates)
        )

    for label, value in zip(labels, (colouring.label_noise, *colouring.flip_rates), strict=True):
        st.session_state[label] = value
        st.slider(label, 0.0, 1.0, step=0.01, format="percent", key=label, on_change=adopt)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def show(doing: str, share_done: float) -> None:
        place.progress(share_done, f"{doing}…")

    try:
        yield show
    finally:
        place.empty()


def opened(name: str, seed: int = 0) -> Dataset:
    key = (name, seed, library.get(name))
    last_key, when, dataset = st.session_state.get("opened_data", (None, 0, None))
    with progress_bar() as progress:
        is_cleared = dataset and dataset.imported and not dataset.imported.folder.exists()
        if key != last_key or is_cleared or time.monotonic() - when > TRUSTED_SECONDS:
            dataset = catalogue.open_dataset(name, seed, progress)
            st.session_state["opened_data"] = (key, time.monotonic(), dataset)
    return dataset


def opened_or_why_not(name: str, seed: int = 0) -> Dataset | None:
    with ui.problems():
        return opened(name, seed)
    navigation.link_to("data", "Sort it out on the Data page", data=name)
    return None


def opened_or_stop(name: str, seed: int = 0) -> Dataset:
    return opened_or_why_not(name, seed) or st.stop()


def show_samples(dataset: Dataset, held_out: str | None = None, most: int = 10) -> None:
    rows, columns = [], min(8 if dataset.imported else 10, most)
    # A picture of a digit needs no caption to say its class.
    has_captions = bool(dataset.imported) or not dataset.class_names[0].isdecimal()
    # A world is sampled at random, because showing one digit of every class would hide its confounding.
    some_of = showcase if dataset.planted is None else typical
    for name in dataset.domain_names[:SHOWN_DOMAINS]:
        images = dataset.training_images([name])
        is_unseen, shown = name == held_out, some_of(images, columns, seed=0)
        tiles = [
            gallery.Tile(pixels, dataset.class_names[label] if has_captions else "", is_unseen)
            for pixels, label in zip(shown.pixels(), shown.labels, strict=True)
        ]
        note = "left out: only for the test" if is_unseen else counted(len(images), "picture")
        rows.append(gallery.Row(dataset.domain_title(name), tiles, note))
    gallery.show(rows, key="samples", columns=columns)
    if len(dataset.domain_names) > SHOWN_DOMAINS:
        st.caption(f"The first {SHOWN_DOMAINS} of {len(dataset.domain_names)} sites.")
