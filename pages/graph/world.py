"""Turns the drawn graph into pictures: a world whose answer is known."""

from typing import Any

import streamlit as st

from ...core.augment.catalogue import CATALOGUE, PAPER
from ...core.causal import edits
from ...core.causal.graph import Graph, Node
from ...core.data.worlds import generate, saved
from ...core.data.worlds.looks import LOOKS
from ...core.data.worlds.world import World
from ...core.words import listing
from ..parts import datasets, gallery, link, navigation, ui
from ..parts.graph import drawing as shared
from ..parts.text import plain

NOTHING = "nothing"
LOOK_TITLES: dict[str, str] = {name: look.title for name, look in LOOKS.items()}


def _slider(
    name: str, label: str, low: float, high: float, step: float, **options: Any
) -> tuple[str, link.Field]:
    default = type(step)(World.model_fields[name].default)
    return name, link.amount(f"world_{name}", label, default, (low, high), st.slider, step=step, **options)


CONFOUNDING = "How closely the site and the class follow their causes. At 0, every site has the same digits."
FIELDS = dict(
    [
        _slider("confounding", "Confounding", 0.0, 1.0, 0.01, help=CONFOUNDING),
        _slider("effect", "How different the looks are", 0.1, 1.5, 0.05),
        _slider("classes", "Kinds of digit", 2, 10, 1),
        _slider("images_per_domain", "Pictures of each site", 10, 2000, 10),
    ]
)


def show(graph: Graph) -> None:
    st.subheader("What would its pictures look like?", anchor="images")
    is_linked = st.session_state.setdefault("world_in_link", any(name in st.query_params for name in FIELDS))
    box = ui.fold(
        "Let this graph generate a data set", "world_open", expanded=is_linked, icon=":material/image:"
    )
    if not box:
        return
    controls, pictures = box.columns([2, 3], gap="large")
    with controls:
        st.markdown("The class chooses a handwritten digit. Say what else each feature looks like.")
        _bindings(graph)
        settings = {name: field.show() for name, field in FIELDS.items()}
    with box, ui.problems(pictures.info):
        world = World.checked(graph=graph, **settings)
        with pictures:
            datasets.show_samples(generate.of_digits(world, 0), "test")
            st.caption(
                "The last row is the test: there the site’s looks are drawn afresh, whatever the digit."
            )
            st.info(plain(_truth(world)))
            _offer_uses(world)
        if world.looks:
            _figure_3(world)


def _bindings(graph: Graph) -> None:
    features = [node for node in graph.nodes if node.role == "feature"]
    for node in features:
        key = f"shows_{node.name}"
        st.session_state[key] = node.shows or NOTHING
        label = plain(node.called[0].upper() + node.called[1:] if node.description else node.name)
        ui.choose(
            label, {NOTHING: "No look of its own"} | LOOK_TITLES, key=key, on_change=_bind, args=[node, key]
        )
    if not features:
        st.caption("Give a node the role “feature” to bind it to a look.")


def _bind(node: Node, key: str) -> None:
    look = None if st.session_state[key] == NOTHING else st.session_state[key]
    shared.change(lambda graph: edits.change_node(graph, node.name, shows=look))


def _truth(world: World) -> str:
    if not world.looks:
        return "No feature has a look yet, so all sites look alike. Give one to a feature of the site."
    if world.planted:
        return (
            f"The planted answer is {listing(CATALOGUE[name].title.lower() for name in world.planted)}. Will "
            "SDA find it?"
        )
    return "The planted answer is to augment nothing: no look tells of the site, once the digit is known."


def _offer_uses(world: World) -> None:
    with st.container(horizontal=True):
        if ui.start("Run SDA on this world"):
            address = {"data": saved.keep(world).id}
            if not set(world.planted) <= {entry.name for entry in PAPER}:
                address["candidates"] = "paper,blur,noise"
            navigation.go("select", **address)
        if st.button("Try augmentations on it", icon=":material/auto_fix_high:"):
            navigation.go("augmentations", data=saved.keep(world).id)
        ui.download("Save as a file", world.to_file(), saved.file_name(world))


def _figure_3(world: World) -> None:
    if not st.toggle(
        "Is augmenting the same as intervening? Show the paper’s Figure 3 in pictures", key="figure_3_open"
    ):
        return
    # This import is late because nothing else on the page needs PyTorch, which is slow to load.
    from ...core.preview.equivariance import square

    with st.container(horizontal=True):
        look = ui.choose("Intervene on", {look: LOOK_TITLES[look] for look in world.looks.values()})
        matching = LOOKS[look].undone_by
        others = {name: one.title for name, one in CATALOGUE.items() if name != matching}
        usual = [*others].index("hue" if look == "rotation" else "rotation")
        other = ui.choose("An augmentation that does not match", others, index=usual)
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
