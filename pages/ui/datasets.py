"""Choosing a data set, and looking at it."""

import streamlit as st

from ...core.data.catalogue import BENCHMARKS
from ...core.data.images import Dataset
from ...core.data.splits import showcase
from ...core.words import counted
from . import gallery, link

# One key on every page, so that the choice follows the user from page to page.
FIELD = link.Field("data", next(iter(BENCHMARKS)), link.one_of(*BENCHMARKS))
SHOWN_DOMAINS = 8


def pick() -> str:
    return st.selectbox(
        "Images",
        BENCHMARKS,
        format_func=lambda name: BENCHMARKS[name].title,
        key=FIELD.key,
        persist_state="session",
    )


def show_samples(dataset: Dataset, held_out: str | None = None) -> None:
    rows = []
    for name in dataset.domain_names[:SHOWN_DOMAINS]:
        images = dataset.training_images([name])
        is_unseen = name == held_out
        tiles = [gallery.Tile(pixels, marked=is_unseen) for pixels in showcase(images, 10, seed=0).pixels()]
        note = "held out: only for the test" if is_unseen else counted(len(images), "image")
        rows.append(gallery.Row(dataset.domain_title(name), tiles, note))
    gallery.show(rows, key="samples", columns=10)
    if len(dataset.domain_names) > SHOWN_DOMAINS:
        st.caption(f"The first {SHOWN_DOMAINS} of {len(dataset.domain_names)} domains.")
