"""Graphs for tests."""

from itertools import combinations

import numpy as np

from sda_lab.core.causal import edits
from sda_lab.core.causal.files import presets, read_graph
from sda_lab.core.causal.graph import Edge, Graph, Node


def drawn(arrows, features="", **treatments):
    """`d` is the domain, `y` the label and `x` the input, where they occur."""
    graph = read_graph(f"dag {{ {arrows} }}")
    roles = {"d": "domain", "y": "label", "x": "input", **dict.fromkeys(features.split(), "feature")}
    for name in graph.names:
        graph = edits.change_node(graph, name, role=roles.get(name, "other"))
    return treated(graph, **treatments)


def treated(graph, **treatments):
    for name, treatment in treatments.items():
        graph = edits.change_node(graph, name, treatment=treatment)
    return graph


def figure_1(**treatments):
    return treated(presets()["figure-1"], **treatments)


def random_graph(seed, size=7, density=0.35, features=3, treatments=("none",)):
    random = np.random.default_rng(seed)
    roles = random.permutation(
        ["domain", "label", *["feature"] * features, *["other"] * (size - 2 - features)]
    )
    return Graph(
        nodes=[
            Node(name=f"v{i}", role=role, treatment=random.choice(treatments), value=2)
            for i, role in enumerate(roles)
        ],
        edges=[
            Edge(source=f"v{i}", target=f"v{j}")
            for i, j in combinations(range(size), 2)
            if random.random() < density
        ],
    )
