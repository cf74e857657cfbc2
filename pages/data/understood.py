"""What was understood: a few pictures, each with its site and class, and where those came from."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from ...core.data.images import Dataset, Imported
from ...core.data.imports import library, naming
from ...core.data.imports.source import NAMING_ROLES, ROLE_WORDS
from ...core.words import counted
from ..parts import controls, gallery, navigation
from ..parts.text import plain

SHOWN = 6


def show(dataset: Dataset, imported: Imported) -> None:
    origins = {"domain": "the name of the data set, because nothing else gives one", **dict(imported.origins)}
    roles = [role for role in NAMING_ROLES if role in origins]
    st.markdown(plain(" ".join(f"A picture’s {ROLE_WORDS[one]} comes from {origins[one]}." for one in roles)))
    images, tiles = dataset.pool[_spread(dataset)], []
    for row, domain, label in zip(images.rows, images.domains, images.labels, strict=True):
        names = f"Site: {dataset.domain_names[domain]}\nClass: {dataset.class_names[label]}"
        tiles.append(gallery.Tile(np.asarray(images.store[row]), f"{names}\n{imported.files[row]}"))
    gallery.show([gallery.Row("", tiles)], key="understood", columns=SHOWN)
    st.caption(f"If that is not right, open “{controls.READING}”.")
    if imported.unlabelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            count = counted(len(imported.unlabelled), "more picture")
            st.markdown(f"No class is given to {count}.", width="content")
            if st.button(controls.UNLABELLED, icon=":material/label:"):
                st.session_state["new_site_way"] = controls.OWN_UNLABELLED
                st.switch_page(navigation.page("label"))


def _spread(dataset: Dataset) -> np.ndarray:
    """The places of a few pictures, each of another site and class as far as that goes."""
    pool = dataset.pool
    (domains, labels), firsts = np.unique(np.stack([pool.domains, pool.labels]), axis=1, return_index=True)
    order = np.argsort((labels - domains) % len(dataset.class_names), kind="stable")
    return np.sort(firsts[order[:SHOWN]])


def offer_proposal(entry: library.Entry, files: Sequence[str], parts: dict[str, str]) -> None:
    """Nothing in a name says which part is the site, so the other way round is offered too."""
    readings = [parts, dict(zip(parts, reversed(parts.values()), strict=True))][: len(parts)]
    if parts:
        st.markdown("**Read them by their names?**")
    for number, reading in enumerate(readings):
        words = (
            f"{ROLE_WORDS[one].capitalize()}: {naming.examples(files, reading[one])}" for one in sorted(parts)
        )
        if st.button(plain(" · ".join(words)), icon=":material/done:", key=f"proposal_{number}"):
            fields = {f"{role}_part": part for role, part in reading.items()}
            library.read_anew(entry, entry.reading.but(**fields))
            st.rerun()
