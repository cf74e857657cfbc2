"""The graph of some pictures as it was measured, with examples of each aspect and steps that alter it."""

from collections.abc import Callable

import streamlit as st

from ....core.augment.catalogue import CATALOGUE
from ....core.causal import files
from ....core.data.images import Dataset
from ....core.selection.measured_graph import ASPECTS, CAPTION, MeasuredGraph
from .. import gallery, navigation
from ..text import plain
from . import editor


def show(
    found: MeasuredGraph, data: str, dataset: Dataset | None, on_step: Callable[[str], None] | None = None
) -> None:
    """Without `on_step`, a step is a link to the Augmentations page."""
    st.subheader("What marks the site?", anchor=False)
    st.markdown(plain(found.sentence))
    drawn, listed = st.columns([4, 3], gap="large")
    with drawn:
        editor.still(found.graph(), key="measured", highlight=found.highlight)
        st.caption(CAPTION)
        linked = files.to_link(found.graph(data))
        with st.container(horizontal=True):
            navigation.link_to("graph", "Edit this graph", "edit", graph=linked)
            navigation.link_to("simulator", "Simulate it", graph=linked)
    for name, examples in found.examples(dataset).items():
        with listed:
            tiles = [gallery.Tile(pixels, site) for site, pixels in examples]
            gallery.show([gallery.Row(name.capitalize(), tiles)], key=f"aspect_{name}", columns=5)
        with listed.container(horizontal=True, gap="xsmall"):
            for step in ASPECTS[name].steps:
                title = CATALOGUE[step].title
                if on_step:
                    st.button(
                        title, icon=":material/add:", key=f"{name}_{step}", on_click=on_step, args=[step]
                    )
                else:
                    navigation.link_to("augmentations", f"Try {title.lower()}", data=data, recipe=step)
