"""Where nodes go and how arrows bend, in the units of the editor's canvas."""

import math
from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import fmean

import networkx as nx
import numpy as np

from .boxes import box
from .graph import Graph

WIDTH, HEIGHT = 760, 400
ROW = 130
ARROW_ROOM = 45  # Nodes that overlap are moved until they are this far apart.
LONGEST_LINE = 12  # A tidy layout has at least this many columns in a line before it wraps.
MAX_BENT_EDGES = 300  # With more arrows than this, no bend could keep the picture clear, so none is bent.

Point = tuple[float, float]


def tidy(graph: Graph) -> Graph:
    """Puts causes to the left of their effects, and orders each column to keep the arrows short."""
    dag = graph.digraph()
    depth = {name: column for column, names in enumerate(nx.topological_generations(dag)) for name in names}
    for name in dag:
        if not dag.in_degree(name) and dag.out_degree(name):
            depth[name] = min(depth[child] for child in dag.succ[name]) - 1
    columns = [[name for name in dag if depth[name] == column] for column in sorted(set(depth.values()))]

    row = {name: index - (len(names) - 1) / 2 for names in columns for index, name in enumerate(names)}
    for neighbours, sweep in ((dag.pred, columns), (dag.succ, columns[::-1]), (dag.pred, columns)):
        for names in sweep:
            names.sort(key=lambda name: fmean([row[one] for one in neighbours[name]] or [row[name]]))
            row.update({name: index - (len(names) - 1) / 2 for index, name in enumerate(names)})

    return apart(_moved(graph, _spaced(graph, columns, row))) if columns else graph


def _spaced(graph: Graph, columns: list[list[str]], row: Mapping[str, float]) -> dict[str, Point]:
    """Fills the canvas's shape: it spreads tall graphs out, and wraps very long ones like lines of text."""
    tallest = max(map(len, columns))
    down = 190 if tallest <= 2 else ROW
    per_line = min(len(columns), max(LONGEST_LINE, round(math.sqrt(2 * len(columns) * tallest))))
    across = max(
        170, 2 * max(box(node).half_width for node in graph.nodes) + 60, 1.6 * (tallest - 1) * down / per_line
    )
    return {
        name: (
            round(WIDTH / 2 + (column % per_line - (per_line - 1) / 2) * across),
            round(HEIGHT / 2 - 20 + (row[name] + column // per_line * tallest) * down),
        )
        for column, names in enumerate(columns)
        for name in names
    }


def beside(first: Point, second: Point, taken: Collection[Point]) -> Point:
    """A place to one side of the line between two points, as far as it can be from those taken."""
    a, b = complex(*first), complex(*second)
    tries = [(a + b) / 2 + aside * 1j * (b - a) for aside in (0.3, -0.3, 0.5, -0.5)]
    best = max(tries, key=lambda place: min(abs(place - complex(*other)) for other in taken))
    return best.real, best.imag


def placed(graph: Graph) -> Graph:
    """The graph with a position for every node. Nodes that lacked one go in a row below the others."""
    known = [node.position for node in graph.nodes if node.position]
    if len(known) == len(graph.nodes):
        return graph
    if not known:
        return tidy(graph)
    left, below = min(x for x, _ in known), max(y for _, y in known) + ROW
    lacking = [node.name for node in graph.nodes if not node.position]
    return _moved(
        graph, {name: (left + 170 * (i % 8), below + ROW * (i // 8)) for i, name in enumerate(lacking)}
    )


def apart(graph: Graph) -> Graph:
    """The graph with room for every name and caption.

    Where two nodes overlap, a gap opens between them across the whole picture. That keeps rows and columns in
    line, and brings no other two nodes closer.
    """
    boxes = [box(node) for node in graph.nodes]
    before = positions(graph)
    at = np.array(list(before.values()), dtype=float)
    for pair in combinations(range(len(boxes)), 2):
        (left, right), (upper, lower) = (sorted(pair, key=lambda one: at[one, axis]) for axis in (0, 1))
        gaps = at[right, 0] - at[left, 0], at[lower, 1] - at[upper, 1]
        needed = boxes[left].aside + boxes[right].aside, boxes[upper].below + boxes[lower].above
        if gaps[0] < needed[0] and gaps[1] < needed[1]:
            axis = int(gaps[1] / needed[1] > gaps[0] / needed[0])
            order = np.argsort(at[:, axis], kind="stable").tolist()
            beyond = order[order.index((right, lower)[axis]) :]
            at[beyond, axis] += needed[axis] - gaps[axis] + ARROW_ROOM
    after = {name: (x, y) for name, (x, y) in zip(before, at.tolist(), strict=True)}
    return placed(graph) if after == before else _moved(graph, after)


def stretched(points: Mapping[str, Point]) -> dict[str, Point]:
    """Another program's coordinates, stretched over a canvas that grows with the number of nodes."""
    if not points:
        return {}
    table = np.array(list(points.values()))
    span = np.ptp(table, axis=0)
    shares = np.where(span > 0, (table - table.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    size = np.array([WIDTH - 200, HEIGHT - 160]) * max(1, math.sqrt(len(points) / 5))
    return {
        name: (x, y)
        for name, (x, y) in zip(points, (shares * size + (100, 60)).round().tolist(), strict=True)
    }


def positions(graph: Graph) -> dict[str, Point]:
    return {node.name: node.position for node in placed(graph).nodes if node.position}


def bends(graph: Graph) -> list[float]:
    """For each arrow, how far its control point moves sideways so that it passes behind no other node."""
    if not 0 < len(graph.edges) <= MAX_BENT_EDGES:
        return [0.0] * len(graph.edges)
    at = {name: complex(*point) for name, point in positions(graph).items()}
    centres, names = np.array(list(at.values())), np.array(list(at))
    wide, high = np.array([(one.half_width, one.half_height) for one in map(box, graph.nodes)]).T + 8
    tries = np.array([0.0, -110, 110, -190, 190])
    t = np.linspace(0, 1, 24)[:, None, None]
    chosen = []
    for source, target in (edge.ends for edge in graph.edges):
        chord = at[target] - at[source]
        curve = at[source] + t * chord + 2 * t * (1 - t) * tries[:, None] * 1j * chord / (abs(chord) or 1)
        gap = curve - centres
        inside = (abs(gap.real) < wide) & (abs(gap.imag) < high) & (names != source) & (names != target)
        chosen.append(float(tries[inside.any(axis=0).sum(axis=1).argmin()]))
    return chosen


def _moved(graph: Graph, places: Mapping[str, Point]) -> Graph:
    return graph.but(nodes=[node.but(position=places.get(node.name, node.position)) for node in graph.nodes])
