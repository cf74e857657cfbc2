"""Lists the paths that d-separation leaves open. NetworkX says whether there is one; this says which."""

import heapq
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

MAX_PATHS = 50
# The search stops after this many steps, because a dense graph has too many paths to list.
MAX_STEPS = 50_000

Path = tuple[str, ...]
State = tuple[str, bool]  # A state is a node, and whether the path entered it along an arrowhead.


class Listing(NamedTuple):
    paths: list[Path]
    complete: bool


def open_paths(
    dag: "nx.DiGraph[str]",
    sources: Sequence[str],
    targets: Collection[str],
    given: Collection[str] = (),
    limit: int = MAX_PATHS,
    *,
    only_biasing: bool = False,
) -> Listing:
    """The open paths from any source to the first target that they meet, shortest first.

    A chain (a → b → c) or a fork (a ← b → c) is open unless b is given. A collider (a → b ← c) is
    closed unless b, or something that b causes, is given. A biasing path goes against an arrow
    somewhere, and meets no second source.
    """
    moves = _moves(dag, set(targets), set(given))
    if only_biasing:
        moves.remove_edges_from([move for move in moves.edges if move[1][0] in sources])
    ends = [(target, head) for target in targets for head in (False, True)]
    to_go = {
        state: distance
        for distance, layer in enumerate(nx.bfs_layers(moves.reverse(copy=False), ends))
        for state in layer
    }
    # Among equally promising paths the longest goes first, so each is finished before the next begins.
    queue: list[tuple[int, int, Path, bool]] = [
        (to_go[source, False], 0, (source,), False) for source in sources if (source, False) in to_go
    ]
    heapq.heapify(queue)
    found: list[Path] = []
    steps = 0
    while queue and len(found) <= limit and steps < MAX_STEPS:
        _, _, path, head = heapq.heappop(queue)
        if path[-1] in targets and not (only_biasing and nx.is_path(dag, list(path))):
            found.append(path)
        for state in moves[path[-1], head]:
            steps += 1
            if state in to_go and state[0] not in path:
                heapq.heappush(queue, (len(path) + to_go[state], -len(path), (*path, state[0]), state[1]))
    return Listing(found[:limit], complete=not queue and len(found) <= limit)


def reached(graph: "nx.Graph[str]", starts: Iterable[str]) -> set[str]:
    """These nodes, and all that a path leads to from any of them."""
    return {name for layer in nx.bfs_layers(graph, list(starts)) for name in layer}


def _moves(dag: "nx.DiGraph[str]", targets: set[str], given: set[str]) -> "nx.DiGraph[State]":
    opens_collider = reached(dag.reverse(copy=False), given)
    moves: nx.DiGraph[State] = nx.DiGraph()
    for name in dag:
        for head in (False, True):
            moves.add_node((name, head))
            if name in targets:
                continue
            if name not in given:
                moves.add_edges_from(((name, head), (child, True)) for child in dag.succ[name])
            if name in opens_collider if head else name not in given:
                moves.add_edges_from(((name, head), (parent, False)) for parent in dag.pred[name])
    return moves


def spell(dag: "nx.DiGraph[str]", path: Path) -> str:
    """The path with its arrows, such as 'h_d ← d ← c → y'."""
    steps = (f" {'→' if dag.has_edge(a, b) else '←'} {b}" for a, b in pairwise(path))
    return path[0] + "".join(steps)
