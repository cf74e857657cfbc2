"""The simulator's settings. The arrows' strengths belong to the graph, and the rest to the page's address."""

from typing import Any

import streamlit as st

from ...core.causal.edits import set_strength
from ...core.causal.features import features
from ...core.causal.graph import MAX_STRENGTH, Edge, Graph
from ...core.causal.scm import Settings
from ...core.words import listing
from ..parts import link
from ..parts.graph import drawing as shared
from ..parts.text import plain

MAX_SLIDERS = 10

# Each setting has a label, a step and a help text. Its limits and default come from `Settings`.
ABOUT: dict[str, tuple[str, float, str]] = {
    "augmentation_range": ("Augmentation range (±)", 0.1, "Augmenting adds uniform noise up to this size."),
    "weight_scale": (
        "Weight scale",
        0.01,
        "The standard deviation of the random matrices on the arrows. "
        "The paper’s text says 1, but its Figure 5 was made with 0.1.",
    ),
    "noise": ("Noise", 0.01, "The standard deviation of what a node adds to the effect of its causes."),
    "dimensions": ("Dimensions of each node", 1, "Every node is a vector of this many numbers."),
    "new_domain_spread": ("Spread of the new site", 0.1, "The site’s standard deviation in the test data."),
    "samples": ("Sample size", 100, "Training rows. There are as many test rows."),
    "repeats": ("Repeats", 50, "Each repeat draws new matrices and new data."),
    "seed": ("Random start (seed)", 1, "The same number here gives the same random draws."),
}
IN_VIEW = ("augmentation_range", "weight_scale", "noise")
TYPED = ("samples", "repeats", "seed")


def _field(name: str, key: str, default: float, control: Any) -> link.Field:
    (label, step, meaning), declared = ABOUT[name], Settings.model_fields[name]
    number, (lowest, highest) = type(declared.default), declared.metadata
    limits = number(lowest.ge), number(highest.le)
    return link.amount(key, label, default, limits, control, step=step, help=meaning)


FIELDS = {
    name: _field(name, f"setting_{name}", default, st.number_input if name in TYPED else st.slider)
    for name, default in Settings()
}


def use(settings: Settings) -> None:
    st.session_state.update({FIELDS[name].key: value for name, value in settings})


def _reset() -> None:
    """In the paper, every arrow has the same strength. Undo on the graph page brings the old ones back."""
    use(Settings())
    shared.change(
        lambda graph: graph.but(edges=[Edge(source=one.source, target=one.target) for one in graph.edges])
    )


def settings() -> Settings:
    return Settings.checked(**{name: st.session_state[field.key] for name, field in FIELDS.items()})


def sliders() -> None:
    # On a tablet the columns stack, and this key keeps these sliders next to the chart.
    with st.container(key="first_when_stacked"):
        for name in IN_VIEW:
            FIELDS[name].show()


def folded(graph: Graph) -> None:
    with st.expander("Strength of each arrow"):
        _strengths(graph)
    with st.expander("More settings"):
        for name in FIELDS:
            if name not in IN_VIEW:
                FIELDS[name].show()
        st.button("Back to the paper’s settings", on_click=_reset)


def in_words(settings: Settings) -> str:
    changed = settings.model_dump(exclude_defaults=True)
    return (
        listing(f"{ABOUT[name][0].lower()} {value}" for name, value in changed.items())
        or "the paper’s settings"
    )


def typed(settings: Settings, key: str) -> Settings:
    """The settings of something other than the Simulator, as a field for each."""
    with st.container(horizontal=True):
        values = {
            name: _field(name, f"{name}_{key}", getattr(settings, name), st.number_input).show(width=180)
            for name in ABOUT
        }
    return Settings.checked(**values)


def _strengths(graph: Graph) -> None:
    bundles = features(graph).bundles
    edges = [edge for edge in graph.edges if not (edge.source in bundles and edge.target in bundles)]
    if not edges:
        st.caption("The graph has no arrows yet.")
    if len(edges) > MAX_SLIDERS:
        by_name = {" → ".join(edge.ends): edge for edge in edges}
        edges = [by_name[st.selectbox("Arrow", list(by_name))]]
    for edge in edges:
        key = f"strength_{edge.ends}"
        # Setting the slider on every run would pull it back while the user drags it.
        if st.session_state.get(key) != edge.strength:
            st.session_state[key] = edge.strength
        label, limits = plain(" → ".join(edge.ends)), (-MAX_STRENGTH, MAX_STRENGTH)
        st.slider(label, *limits, step=0.1, format="%.1f", key=key, on_change=_set, args=(edge, key))


def _set(edge: Edge, key: str) -> None:
    shared.change(lambda graph: set_strength(graph, *edge.ends, st.session_state[key]))
