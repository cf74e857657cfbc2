"""DAGitty's `dag { ... }` text, as its site and its R package write it."""

import re

from ..errors import LabError
from . import braces, layout, older_dagitty
from .graph import GRAPH_TEXTS, USUAL_ROLE, Graph, Node

_RESERVED = ("graph", "node")


def read(text: str) -> Graph:
    """Reads DAGitty's text in either of its formats, or DOT.

    The exposure becomes the domain, the outcome the label, and `a <-> b` a hidden common cause.
    """
    return older_dagitty.read(text) if older_dagitty.is_older(text) else braces.read(text)


def write(graph: Graph) -> str:
    """The graph as DAGitty's text. What DAGitty has no word for goes in extra attributes, which it keeps."""
    lines = [f"{key}={_quoted(text)}" for key in GRAPH_TEXTS if (text := getattr(graph, key))]
    at = layout.positions(graph)
    for node in graph.nodes:
        if node.name in _RESERVED:
            raise LabError(f"DAGitty does not allow a node named “{node.name}”. Rename it first.")
        attributes = {
            "exposure": node.name in graph.marked("exposure"),
            "outcome": node.name in graph.marked("outcome"),
            "latent": node.hidden,
            "selected": node.selected,
            'pos="{:.3f},{:.3f}"'.format(*(one / 100 for one in at[node.name])): True,
            f"label={_quoted(node.description)}": node.description,
            f'role="{node.role}"': _needs_role(graph, node),
            f'treatment="{node.treatment}"': node.treatment != "none",
            f'shows="{node.shows}"': node.shows is not None,
            f"augmentation={_quoted(node.augmentation)}": node.augmentation,
            f'value="{node.value}"': node.value,
        }
        lines.append(
            f"{_identifier(node.name)} [{','.join(text for text, used in attributes.items() if used)}]"
        )
    for edge in graph.edges:
        strength = "" if edge.strength == 1 else f' [strength="{edge.strength}"]'
        lines.append(f"{_identifier(edge.source)} -> {_identifier(edge.target)}{strength}")
    return "\n".join(["dag {", *lines, "}", ""])


def _needs_role(graph: Graph, node: Node) -> bool:
    """Without a role, an exposure is read as the domain, an outcome as the label, and the rest as "other"."""
    implied = [role for mark, role in USUAL_ROLE.items() if node.name in graph.marked(mark)]
    return bool(node.mark) or node.role not in (*implied, "other")


def _quoted(text: str) -> str:
    # A DAGitty string cannot end with a backslash, so a space is added, which reading trims again.
    return '"' + text.replace('"', '\\"') + (" " if text.endswith("\\") else "") + '"'


def _identifier(name: str) -> str:
    return name if re.fullmatch(r"[0-9a-zA-Z_.]+", name) and name != "edge" else _quoted(name)
