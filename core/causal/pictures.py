"""A graph as a picture: the scene that the editor draws, and the same as SVG or Graphviz's DOT."""

import textwrap
from collections.abc import Mapping
from html import escape
from itertools import pairwise
from typing import Any

from .. import palette
from . import layout
from .analysis import analyse
from .graph import Graph

INK = "#31333F"
COLOURS = {
    "domain": palette.DOMAIN,
    "label": palette.LABEL,
    "confounder": palette.CONFOUNDER,
    "open": palette.WARNING,
    "closed": palette.SELECTED,
}
OPACITY = {"cut": 0.25, "weakened": 0.55}


def scene(graph: Graph) -> dict[str, Any]:
    """Nodes and arrows with everything that decides their look, ready for JSON."""
    answer, at = analyse(graph), layout.positions(graph)
    on_path: dict[frozenset[str], str] = {}
    for state, paths in (("closed", answer.closed_paths), ("open", answer.spurious_paths)):
        on_path |= {frozenset(step): state for path in paths for step in pairwise(path)}
    fade = {"fixed": "cut", "noise": "cut", "augmented": "weakened", "none": ""}
    fade_into = {node.name: fade[node.treatment] for node in graph.nodes}
    nodes = [
        node.model_dump()
        | {
            "position": at[node.name],
            "shown": layout.shown_name(node),
            "caption": layout.caption(node),
            "half_width": layout.half_width(node),
            "colour": COLOURS.get(node.role),
            "advised": node.name in answer.augment,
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
        for edge, bend in zip(graph.edges, layout.bends(graph), strict=True)
    ]
    return {"nodes": nodes, "edges": edges}


def to_svg(graph: Graph) -> str:
    drawn = scene(graph)
    nodes = {node["name"]: node for node in drawn["nodes"]}
    shapes = [_svg_arrow(edge, nodes[edge["source"]], nodes[edge["target"]]) for edge in drawn["edges"]]
    shapes += map(_svg_node, nodes.values())
    xs, ys = zip(*[node["position"] for node in nodes.values()] or [(0, 0)], strict=True)
    left, top, width, height = min(xs) - 140, min(ys) - 110, max(xs) - min(xs) + 280, max(ys) - min(ys) + 220
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:g} {top:g} {width:g} {height:g}" '
            f'width="{width:g}" height="{height:g}" '
            f'font-family="sans-serif" text-anchor="middle" fill="{INK}">',
            f"<title>{escape(graph.title or 'Causal graph')}</title>",
            f'<rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _svg_node(node: Mapping[str, Any]) -> str:
    (x, y), half, radius = node["position"], node["half_width"], layout.RADIUS
    dashes = ' stroke-dasharray="7 4"' if node["treatment"] == "augmented" else ""
    caption = "".join(
        f'<text y="{radius + 20 + 17 * line}" font-size="14">{escape(text)}</text>'
        for line, text in enumerate(node["caption"])
    )
    return (
        f'<g transform="translate({x:g} {y:g})"><rect x="{-half:g}" y="{-radius}" width="{2 * half:g}" '
        f'height="{2 * radius}" rx="{radius if node["treatment"] == "none" else 3}" stroke-width="3"{dashes} '
        f'fill="{"white" if node["hidden"] else "#D9DBDF"}" stroke="{node["colour"] or INK}"/>'
        f'<text y="6" font-size="18">{escape(node["shown"])}</text>{caption}</g>'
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
        f'<g opacity="{OPACITY.get(edge["fade"], 1)}"><path d="M{start_at} Q{control_at} {end_at}" '
        f'fill="none" stroke="{colour}" stroke-width="2.5"{dashes}/>'
        f'<polygon points="{" ".join(corners)}" fill="{colour}"/></g>'
    )


def _unit(z: complex) -> complex:
    return z / abs(z) if z else 1


def _rim(node: Mapping[str, Any], towards: complex) -> complex:
    centre = complex(*node["position"])
    way = _unit(towards - centre)
    across, down = abs(way.real) / (node["half_width"] + 4), abs(way.imag) / (layout.RADIUS + 4)
    is_circle = node["treatment"] == "none" and node["half_width"] == layout.RADIUS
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
