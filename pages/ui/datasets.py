"""Choosing a data set, and looking at it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ...core.data import catalogue
from ...core.data.images import Dataset
from ...core.data.imports import library
from ...core.data.imports.source import Progress
from ...core.data.splits import showcase
from ...core.errors import LabError
from ...core.words import counted
from . import gallery, link, navigation
from .text import plain

SHOWN_DOMAINS = 8
# Looking for changed files takes a moment, which a slider should not have to wait for.
TRUSTED_SECONDS = 20


def _present(name: str) -> str:
    if name not in catalogue.titles():
        raise LabError(f"The data set “{name}” is not on this computer.")
    return name


# One key on every page, so that the choice follows the user from page to page.
FIELD = link.Field("data", next(iter(catalogue.BENCHMARKS)), _present)


def pick() -> str:
    titles = catalogue.titles()
    # Set on every run, or a renamed data set would keep its old name in the box.
    st.session_state[FIELD.key] = name if (name := st.session_state[FIELD.key]) in titles else FIELD.default
    return st.selectbox(
        "Images", titles, format_func=titles.__getitem__, key=FIELD.key, persist_state="session"
    )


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
        if key != last_key or time.monotonic() - when > TRUSTED_SECONDS:
            dataset = catalogue.open_dataset(name, seed, progress)
            st.session_state["opened_data"] = (key, time.monotonic(), dataset)
    return dataset


def opened_or_stop(name: str, seed: int = 0) -> Dataset:
    try:
        return opened(name, seed)
    except LabError as error:
        st.error(plain(str(error)))
        st.page_link(
            navigation.page("data"), label="Sort it out on the Data page", query_params={"data": name}
        )
        st.stop()


def show_samples(dataset: Dataset, held_out: str | None = None, seed: int = 0) -> None:
    rows = []
    for name in dataset.domain_names[:SHOWN_DOMAINS]:
        images = dataset.training_images([name])
        is_unseen, shown = name == held_out, showcase(images, 10 if dataset.imported is None else 8, seed)
        tiles = [
            gallery.Tile(pixels, dataset.class_names[label] if dataset.imported else "", is_unseen)
            for pixels, label in zip(shown.pixels(), shown.labels, strict=True)
        ]
        note = "held out: only for the test" if is_unseen else counted(len(images), "image")
        rows.append(gallery.Row(dataset.domain_title(name), tiles, note))
    gallery.show(rows, key="samples", columns=10 if dataset.imported is None else 8)
    if len(dataset.domain_names) > SHOWN_DOMAINS:
        st.caption(f"The first {SHOWN_DOMAINS} of {len(dataset.domain_names)} domains.")
