"""The contract that each kind of exercise meets."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations, permutations
from typing import ClassVar, NamedTuple

import networkx as nx

from ...causal import layout
from ...causal.graph import Edge, Graph, Node
from ...causal.pictures import Highlight
from ...data.images import Pixels

LETTERS = "ABCDEF"
ARROW_CHANCE = 0.45
# A graph of more columns than this is too small to read on a phone.
MAX_COLUMNS = 4


class Drawing(NamedTuple):
    """A graph, with the paths and the nodes that a question or its explanation is about."""

    graph: Graph
    highlight: Highlight
    # The caption says what the highlights mean here.
    caption: str = ""


class Marking(NamedTuple):
    is_right: bool
    why: str
    drawing: Drawing


class Exercise:
    """Everything about an exercise follows from its seed."""

    title: ClassVar[str]
    summary: ClassVar[str]
    # An exercise that takes several lets any number of its choices be ticked, even none.
    takes_several: ClassVar[bool] = False

    text: str
    question: str
    choices: dict[str, str]
    # The question shows a graph, or rows of pictures by their titles.
    drawing: Drawing | None = None
    pictures: Mapping[str, list[Pixels]] = {}

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(f"{self.title} {seed}")

    def mark(self, chosen: Collection[str]) -> Marking:
        raise NotImplementedError


def laid_out(nodes: list[Node], arrows: Iterable[tuple[str, str]]) -> Graph:
    edges = [Edge(source=source, target=target) for source, target in dict.fromkeys(arrows)]
    return layout.tidy(Graph.checked(nodes=nodes, edges=edges))


def random_questions(rng: random.Random) -> Iterator[tuple[Graph, str, str]]:
    """An endless supply of graphs, each with every pair of its nodes in a random order."""
    while True:
        graph, pairs = _random_graph(rng), list(permutations(LETTERS, 2))
        yield from ((graph, *pair) for pair in rng.sample(pairs, len(pairs)))


def _random_graph(rng: random.Random) -> Graph:
    """A connected graph of lettered nodes. The letters say nothing about the order of the causes."""
    while True:
        order = rng.sample(LETTERS, len(LETTERS))
        dag = nx.DiGraph([ends for ends in combinations(order, 2) if rng.random() < ARROW_CHANCE])
        is_whole = len(dag) == len(LETTERS) and nx.is_weakly_connected(dag)
        if is_whole and len(dag.edges) <= len(dag) + 2 and len(nx.dag_longest_path(dag)) <= MAX_COLUMNS:
            graph = laid_out([Node(name=name) for name in LETTERS], dag.edges)
            # An arrow that must bend round a node is hard to follow.
            if not any(layout.bends(graph)):
                return graph
