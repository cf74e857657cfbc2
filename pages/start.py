"""The home page: the whole idea on one screen, and the places to go next."""

from functools import cache
from typing import Any

import streamlit as st

from ..core import palette
from ..core.causal import files, pictures
from ..core.causal.herd import herd
from ..core.data.names import BLOOD
from .lessons import terms
from .parts import link, navigation
from .parts.component import component

IDEA = (
    "A model that is trained at one hospital often fails at the next. It has learnt what marks the **site** "
    "(the scanner, the stain, the grass under a cow), and not only the **class**. The right "
    "**augmentation** scrambles those marks, so that the model has to look at what matters. **SDA** finds "
    "that augmentation for you."
)
WAYS = {
    "lessons": ("Learn", "school", "Short lessons. You predict, and the computer finds out."),
    "label": (
        "Label a new site",
        "label",
        "Train on the pictures that have labels, and label those from a new lab or camera.",
    ),
    "augmentations": (
        "See it on real pictures",
        "leaderboard",
        "Try an augmentation on blood cells or handwriting, and watch a model get better or worse.",
    ),
    "data": ("Use my pictures", "photo_library", "Bring pictures from two or more labs, sites or cameras."),
}
ADDRESSES = {"augmentations": {"data": BLOOD, "recipe": "colour-jitter"}}
FIELDS = {
    "confounding": link.Field("confounding", 90, link.number(0, 100)),
    "augmentation": link.Field("augmentation", 0, link.number(0, 100)),
    "wrong": link.Field("wrong", 0, link.number(0, 1)),
}
COLOURS = {"cow": palette.LABEL, "camel": palette.CAMEL, "old": palette.BASELINE, "new": palette.PALE}


def render() -> None:
    st.title("Does the model see the cow, or the grass?", anchor=False)
    component("herd", parts=("svg", "herd.model", "herd.drawings"))(
        key="herd", data={**_first_screen(), "settings": link.read(FIELDS)}
    )
    st.markdown(IDEA)
    terms.show(IDEA)
    for column, (address, (title, icon, about)) in zip(
        st.columns(len(WAYS), border=True), WAYS.items(), strict=True
    ):
        if column.button(title, icon=f":material/{icon}:", type="primary", width="stretch"):
            navigation.go(address, **ADDRESSES.get(address, {}))
        column.markdown(about)


@cache
def _first_screen() -> dict[str, Any]:
    drawn, graph = herd(), files.presets()["story-cows-and-camels"]
    return {
        "herd": {
            "training": {name: values.tolist() for name, values in drawn.training._asdict().items()},
            "test": {name: values.tolist() for name, values in drawn.test._asdict().items()},
            "turn": drawn.turn.tolist(),
            "repainted": drawn.repainted.tolist(),
        },
        "graph": {
            "nodes": [(node.name, node.role) for node in graph.nodes],
            "edges": [edge.ends for edge in graph.edges],
        },
        "colours": pictures.COLOURS | COLOURS,
        "defaults": {name: field.default for name, field in FIELDS.items()},
    }
