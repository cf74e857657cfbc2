"""Turns the drawn graph into images: a world whose answer is known."""

from typing import Any

import streamlit as st

from ...core.augment.catalogue import CATALOGUE, PAPER
from ...core.causal import edits
from ...core.causal.graph import Graph, Look, Node
from ...core.data.worlds import generate, saved
from ...core.data.worlds.looks import LOOKS
from ...core.data.worlds.world import World
from ...core.errors import LabError
from ...core.words import listing
from ..parts import datasets, gallery, link, navigation
from ..parts.graph import drawing as shared
from ..parts.text import plain

NOTHING = "nothing"
# Each slider has a label, a lowest value, a highest value and a step.
SLIDERS: dict[str, tuple[str, Any, Any, Any]] = {
    "confounding": ("Confounding", 0.0, 1.0, 0.01),
    "effect": ("How different the looks are", 0.1, 1.5, 0.05),
    "classes": ("Kinds of digit", 2, 10, 1),
    "images_per_domain": ("Pictures of each site", 10, 2000, 10),
}
HELP = {
    "confounding": (
        "How closely the site and the class follow their causes. At 0, every site has the same digits."
    )
}
FIELDS = {
    name: link.Field(f"world_{name}", type(step)(World.model_fields[name].default), link.number(low, high))
    for name, (_, low, high, step) in SLIDERS.items()
}


def show(graph: Graph) -> None:
    st.subheader("What would its pictures look like?", anchor="images")
    box = st.expander(
        "Let this graph generate a data set",
        expanded=st.session_state.setdefault(
            "world_in_link", any(name in st.query_params for name in FIELDS)
        ),
        icon=":material/image:",
        key="world_open",
        on_change="rerun",
    )
    if not box.open:
        return
    with box:
        controls, pictures = st.columns([2, 3], gap="large")
        with controls:
            st.markdown("The class chooses a handwritten digit. Say what else each feature looks like.")
            _bindings(graph)
            settings = _settings()
        try:
            world = World.checked(graph=graph, **settings)
        except LabError as error:
            pictures.info(plain(str(error)))
            return
        with pictures:
            datasets.show_samples(generate.of_digits(world, 0), "test")
            st.caption(
                "The last row is the test: there the site’s looks are drawn afresh, whatever the digit."
            )
            st.info(plain(_truth(world)))
            _hand_over(world)
        if world.looks:
            _figure_3(world)


def _bindings(graph: Graph) -> None:
    features = [node for node in graph.nodes if node.role == "feature"]
    for node in features:
        key = f"shows_{node.name}"
        st.session_state[key] = node.shows or NOTHING
        st.selectbox(
            plain(node.called[0].upper() + node.called[1:] if node.description else node.name),
            [NOTHING, *LOOKS],
            format_func=lambda look: LOOKS[look].title if look in LOOKS else "No look of its own",
            key=key,
            on_change=_bind,
            args=[node, key],
        )
    if not features:
        st.caption("Give a node the role “feature” to bind it to a look.")


def _bind(node: Node, key: str) -> None:
    look = None if st.session_state[key] == NOTHING else st.session_state[key]
    drawing = shared.current()
    shared.attempt(lambda: drawing.edit(edits.change_node(drawing.graph, node.name, shows=look)))


def _settings() -> dict[str, Any]:
    return {
        name: st.slider(
            label, low, high, step=step, key=FIELDS[name].key, persist_state="session", help=HELP.get(name)
        )
        for name, (label, low, high, step) in SLIDERS.items()
    }


def _truth(world: World) -> str:
    if not world.looks:
        return "No feature has a look yet, so all sites look alike. Give one to a feature of the site."
    if world.planted:
        return (
            f"The planted answer is {listing(CATALOGUE[name].title.lower() for name in world.planted)}. Will "
            "SDA find it?"
        )
    return "The planted answer is to augment nothing: no look tells of the site, once the digit is known."


def _hand_over(world: World) -> None:
    with st.container(horizontal=True):
        if st.button("Run SDA on this world", type="primary", icon=":material/play_arrow:"):
            address = {"data": saved.keep(world).id}
            if not set(world.planted) <= {entry.name for entry in PAPER}:
                address["candidates"] = "paper,blur,noise"
            st.switch_page(navigation.page("select"), query_params=address)
        if st.button("Try augmentations on it", icon=":material/auto_fix_high:"):
            st.switch_page(navigation.page("augmentations"), query_params={"data": saved.keep(world).id})
        st.download_button(
            "Save as a file",
            world.to_file(),
            saved.file_name(world),
            icon=":material/download:",
            on_click="ignore",
        )


def _figure_3(world: World) -> None:
    if not st.toggle(
        "Is augmenting the same as intervening? Show the paper’s Figure 3 in pictures", key="figure_3_open"
    ):
        return
    # This import is late because nothing else on the page needs PyTorch, which is slow to load.
    from ...core.preview.equivariance import square

    with st.container(horizontal=True):
        looks: list[Look] = list(world.looks.values())
        look = st.selectbox("Intervene on", looks, format_func=lambda look: LOOKS[look].title)
        matching = LOOKS[look].undone_by
        others = [name for name in CATALOGUE if name != matching]
        other = st.selectbox(
            "An augmentation that does not match",
            others,
            others.index("hue" if look == "rotation" else "rotation"),
            format_func=lambda name: CATALOGUE[name].title,
        )
        digit = st.selectbox("Digit", range(10), 7)
    squares = {name: square(look, name, digit) for name in (matching, other)}
    rows = [
        gallery.Row(
            CATALOGUE[name].title,
            [
                gallery.Tile(one.original, "rendered as it is", marked=True),
                gallery.Tile(one.intervened, "intervene, then render"),
                gallery.Tile(one.augmented, f"render, then augment ({one.setting})"),
                gallery.Tile(one.difference, "their difference"),
            ],
            "matches" if name == matching else "at its closest",
        )
        for name, one in squares.items()
    ]
    gallery.show(rows, key="figure_3")
    st.markdown(
        plain(
            f"With {CATALOGUE[matching].title.lower()}, the two ways round differ by "
            f"{squares[matching].mismatch:.0%} of what the intervention changes; with "
            f"{CATALOGUE[other].title.lower()}, by {squares[other].mismatch:.0%}. Where the difference is "
            "black, augmenting has simulated the intervention."
        )
    )
