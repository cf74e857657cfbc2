"""A graph as a picture: the scene that the editor draws, and the same as SVG or Graphviz's DOT."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

from .. import palette
from . import boxes, layout
from .analysis import analyse
from .effect import attempt, effect
from .graph import USUAL_ROLE, Graph
from .open_paths import Path

INK = "#31333F"
COLOURS = {
    "domain": palette.DOMAIN,
    "label": palette.LABEL,
    "confounder": palette.CONFOUNDER,
    "open": palette.WARNING,
    "closed": palette.SELECTED,
}
OPACITY = {"cut": 0.25, "weakened": 0.55}


class Highlight(NamedTuple):
    """What a picture draws attention to."""

    open_paths: Sequence[Path] = ()
    # These paths have the colour of a closed shortcut, unless they are open too.
    other_paths: Sequence[Path] = ()
    ringed: Collection[str] = ()
    # Each of these words stands above its node.
    tags: Mapping[str, str] = {}
    # These are the legend's words for the open paths, the other paths and the ringed nodes.
    legend: tuple[str, str, str] = ("open path", "closed path", "to augment")
    # Each measured arrow has its signal from 0 to 1, and what an augmentation leaves of that.
    weights: Mapping[tuple[str, str], tuple[float, float]] = {}


def shortcuts(graph: Graph) -> Highlight:
    answer = analyse(graph)
    tags = {node.name: node.mark for node in graph.nodes if node.mark}
    return Highlight(answer.spurious_paths, answer.closed_paths, answer.augment, tags)


def biases(graph: Graph, given: Sequence[str] = ()) -> Highlight:
    """The biasing paths that stay open when the `given` nodes are adjusted for, and the causal paths."""
    tags = {name: mark for mark in USUAL_ROLE for name in graph.marked(mark)}
    found = effect(graph)
    biasing, causal = (attempt(graph, given).biasing.paths, found.causal_arrows) if found else ([], [])
    return Highlight(biasing, causal, given, tags, ("biasing path", "causal path", "adjusted for"))


def scene(graph: Graph, highlight: Highlight | None = None) -> dict[str, Any]:
    """Nodes and arrows with everything that decides their look, ready for JSON."""
    highlight, graph = highlight or shortcuts(graph), layout.apart(graph)
    on_path: dict[frozenset[str], str] = {}
    for state, paths in (("closed", highlight.other_paths), ("open", highlight.open_paths)):
        on_path |= {frozenset(step): state for path in paths for step in pairwise(path)}
    fade = {"fixed": "cut", "noise": "cut", "augmented": "weakened", "none": ""}
    fade_into = {node.name: fade[node.treatment] for node in graph.nodes}
    nodes = [
        dict(node)
        | boxes.box(node)._asdict()
        | {
            "colour": COLOURS.get(node.role),
            "advised": node.name in highlight.ringed,
            "tag": highlight.tags.get(node.name, "selected" if node.selected else ""),
        }
        for node in graph.nodes
    ]
    edges = [
        edge.model_dump()
        | {
            "bend": bend,
            "path": on_path.get(frozenset(edge.ends), ""),
            "fade": "cut" if edge.strength == 0 else fade_into[edge.target],
        }
        | (_weighed(*highlight.weights[edge.ends]) if edge.ends in highlight.weights else {})
        for edge, bend in zip(graph.edges, layout.bends(graph), strict=True)
    ]
    return {"nodes": nodes, "edges": edges, "legend": highlight.legend}


def _weighed(signal: float, left: float) -> dict[str, float]:
    return {"width": 1.5 + 7 * signal, "opacity": 0.12 + 0.88 * min(left / signal if signal else 0, 1)}


def to_svg(graph: Graph, highlight: Highlight | None = None) -> str:
    drawn = scene(graph, highlight)
    nodes = {node["name"]: node for node in drawn["nodes"]}
    shapes = [_svg_arrow(edge, nodes[edge["source"]], nodes[edge["target"]]) for edge in drawn["edges"]]
    shapes += map(_svg_node, nodes.values())
    xs, ys = zip(*[node["position"] for node in nodes.values()] or [(0, 0)], strict=True)
    # The margins leave room for the largest node, and for an arrow that bends.
    aside, below = (max([90, *(node[key] for node in nodes.values())]) + 20 for key in ("aside", "below"))
    left, top = min(xs) - aside, min(ys) - below
    width, height = max(xs) + aside - left, max(ys) + below - top
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:g} {top:g} {width:g} {height:g}" '
            f'width="{width:g}" height="{height:g}" '
            f'font-family="Arial, Helvetica, sans-serif" text-anchor="middle" fill="{INK}">',
            f"<title>{escape(graph.title or 'Causal graph')}</title>",
            f'<rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _svg_node(node: Mapping[str, Any]) -> str:
    (x, y), wide, high = node["position"], node["half_width"], node["half_height"]
    dashes = ' stroke-dasharray="7 4"' if node["treatment"] == "augmented" else ""
    corner = boxes.RADIUS if node["treatment"] == "none" else 3
    first_line = 7 - boxes.NAME_LINE * (len(node["lines"]) - 1) / 2
    texts = "".join(
        f'<text y="{top + step * number:g}" font-size="{size}">{escape(line)}</text>'
        for lines, top, step, size in (
            (node["lines"], first_line, boxes.NAME_LINE, boxes.NAME_SIZE),
            (node["caption"], high + 22, boxes.CAPTION_LINE, boxes.CAPTION_SIZE),
            ([node["tag"]] if node["tag"] else [], -high - 22, 0, boxes.CAPTION_SIZE),
        )
        for number, line in enumerate(lines)
    )
    return (
        f'<g transform="translate({x:g} {y:g})"><rect x="{-wide:g}" y="{-high:g}" width="{2 * wide:g}" '
        f'height="{2 * high:g}" rx="{corner}" stroke-width="3"{dashes} '
        f'fill="{"white" if node["hidden"] else "#D9DBDF"}" stroke="{node["colour"] or INK}"/>{texts}</g>'
    )


def _svg_arrow(edge: Mapping[str, Any], source: Mapping[str, Any], target: Mapping[str, Any]) -> str:
    a, b = complex(*source["position"]), complex(*target["position"])
    control = (a + b) / 2 + edge["bend"] * 1j * _unit(b - a)
    start, tip = _rim(source, control), _rim(target, control)
    back = _unit(control - b)
    head = (tip, tip + back * (14 + 6j), tip + back * (14 - 6j))
    start_at, control_at, end_at, *corners = (
        f"{z.real:.1f},{z.imag:.1f}" for z in (start, control, tip + 12 * back, *head)
    )
    colour = COLOURS.get(edge["path"], INK)
    dashes = ' stroke-dasharray="6 6"' if edge["fade"] == "cut" else ""
    return (
        f'<g opacity="{edge.get("opacity", OPACITY.get(edge["fade"], 1))}">'
        f'<path d="M{start_at} Q{control_at} {end_at}" '
        f'fill="none" stroke="{colour}" stroke-width="{edge.get("width", 2.5)}"{dashes}/>'
        f'<polygon points="{" ".join(corners)}" fill="{colour}"/></g>'
    )


def _unit(z: complex) -> complex:
    return z / abs(z) if z else 1


def _rim(node: Mapping[str, Any], towards: complex) -> complex:
    centre = complex(*node["position"])
    way = _unit(towards - centre)
    across, down = abs(way.real) / (node["half_width"] + 4), abs(way.imag) / (node["half_height"] + 4)
    is_circle = node["treatment"] == "none" and node["half_width"] == node["half_height"] == boxes.RADIUS
    return centre + way / (abs(complex(across, down)) if is_circle else max(across, down))


def to_dot(graph: Graph) -> str:
    drawn = scene(graph)
    lines = ["rankdir=LR;"]
    for node in drawn["nodes"]:
        x, y = node["position"]
        # Graphviz reads HTML entities in a label, even a quoted one.
        label = _dot_text(node["name"].replace("&", "&amp;"))
        lines.append(
            f"{_dot_text(node['name'])} [label={label}, "
            f"shape={'ellipse' if node['treatment'] == 'none' else 'box'}, "
            f'style="{"filled,dashed" if node["treatment"] == "augmented" else "filled"}", '
            f'fillcolor="{"white" if node["hidden"] else "#D9DBDF"}", '
            f'color="{node["colour"] or INK}", penwidth=2, pos="{x:g},{-y:g}"];'
        )
    for edge in drawn["edges"]:
        colour = f"{COLOURS.get(edge['path'], INK)}{round(255 * OPACITY.get(edge['fade'], 1)):02X}"
        style = "dashed" if edge["fade"] == "cut" else "solid"
        lines.append(
            f'{_dot_text(edge["source"])} -> {_dot_text(edge["target"])} [color="{colour}", style={style}];'
        )
    return "digraph {\n" + textwrap.indent("\n".join(lines), "  ") + "\n}\n"


def _dot_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
