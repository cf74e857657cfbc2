"""Seeded worlds whose answer is known: on digits and on photographs, with one planted effect, two or none."""

from functools import cache

import numpy as np
from PIL import Image
from skimage import data

from sda_lab.core.causal.files import presets
from sda_lab.core.causal.graph import Edge, Node
from sda_lab.core.data.images import Dataset
from sda_lab.core.data.mnist import digits
from sda_lab.core.data.worlds.generate import generate
from sda_lab.core.data.worlds.looks import LOOKS
from sda_lab.core.data.worlds.world import World

CANDIDATES = "paper,blur,noise"
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field")
SIDE, CROPS = 32, 600
# How many effects are planted, in turn.
EFFECTS = (1, 2, 0, 1, 2, 1, 0, 1)


@cache
def photographs() -> tuple[np.ndarray, np.ndarray]:
    """Crops of scikit-image's photographs, each a class, at random places and sizes and in varying light."""
    rng, crops = np.random.default_rng(0), []
    for name in PHOTOGRAPHS:
        photo = Image.fromarray(getattr(data, name)())
        photo.thumbnail((160, 160))
        for _ in range(CROPS):
            side = rng.uniform(0.5, 0.9) * min(photo.size)
            x, y = (rng.uniform(0, length - side) for length in photo.size)
            crop = np.asarray(photo.resize((SIDE, SIDE), box=(x, y, x + side, y + side)))
            crops.append((crop * rng.uniform(0.8, 1.1) * rng.uniform(0.93, 1.07, 3)).clip(0, 255))
    return np.array(crops, np.uint8), np.arange(len(crops)) // CROPS


def effects(seed: int) -> int:
    return EFFECTS[seed // 2 % len(EFFECTS)]


def world(seed: int) -> tuple[str, Dataset]:
    """Even seeds are digits, and odd ones photographs."""
    rng = np.random.default_rng(seed)
    kind, (pictures, classes) = ("photographs", photographs()) if seed % 2 else ("digits", digits("train"))
    looks = rng.permutation(list(LOOKS)).tolist()
    count = effects(seed)
    figure = presets()["figure-1"]
    nodes = [Node(name=look, role="feature", shows=look) for look in looks[:count]]
    edges = [Edge(source="d", target=look) for look in looks[:count]]
    if not count and rng.random() < 0.5:
        # A decoy: it differs between the domains only because their class mixes do.
        nodes, edges = (
            [Node(name="decoy", role="feature", shows=looks[0])],
            [Edge(source="y", target="decoy")],
        )
    drawn = World(
        graph=figure.but(nodes=(*figure.nodes, *nodes), edges=(*figure.edges, *edges)),
        classes=int(classes.max()) + 1,
        images_per_domain=int(rng.integers(200, 500)),
        confounding=rng.uniform(0.6, 0.92),
        effect=rng.uniform(0.7, 1.1),
    )
    return kind, generate(drawn, seed, pictures, classes)
