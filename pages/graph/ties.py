"""Ties the drawn graph to a data set and its features to augmentations, and leads to that recipe."""

import streamlit as st

from ...core.augment.catalogue import CATALOGUE
from ...core.augment.recipe import Recipe
from ...core.causal import edits
from ...core.causal.analysis import analyse
from ...core.causal.graph import Graph
from ...core.data import catalogue
from ..parts import navigation, ui
from ..parts.graph import drawing as shared
from ..parts.text import plain


def show(graph: Graph) -> None:
    titles, advised = catalogue.titles(graph.data), analyse(graph).augment
    features = [node for node in graph.nodes if node.role == "feature"]
    wanted = [node for node in features if node.name in advised or node.treatment == "augmented"]
    recipe = Recipe.joined(
        Recipe.parse(node.augmentation) for node in wanted if node.augmentation in CATALOGUE
    )
    if recipe.steps and graph.data in titles:
        label = plain(f"Try {recipe.title.lower()} on {titles[graph.data]}")
        navigation.link_to("augmentations", label, "leaderboard", data=graph.data, recipe=recipe.text)
    with st.expander("Tie this graph to pictures", icon=":material/link:"):
        _choose("The pictures that it is about", titles, graph.data, None)
        steps = {name: one.title for name, one in CATALOGUE.items()}
        for node in features:
            _choose(f"The augmentation that changes {node.name}", steps, node.augmentation, node.name)


def _choose(label: str, titles: dict[str, str], now: str, node: str | None) -> None:
    def tied(graph: Graph) -> Graph:
        chosen = st.session_state[label] or ""
        return edits.change_node(graph, node, augmentation=chosen) if node else graph.but(data=chosen)

    st.session_state[label] = now if now in titles else None
    ui.choose(plain(label), titles, index=None, key=label, on_change=shared.change, args=[tied])
