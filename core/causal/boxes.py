"""How much room a node takes, with its whole name inside it and its caption under it."""

import re
import unicodedata
from typing import NamedTuple

from .graph import ROLE_CAPTIONS, Node

RADIUS = 30
PADDING = 12
# These are the sizes of the text, and the distances between its lines.
NAME_SIZE, NAME_LINE = 20, 24
CAPTION_SIZE, CAPTION_LINE = 16, 18
# A line is wrapped at about this many times the size of its text.
LINE_EMS = 12.5
# The words "exposure" and "outcome" reach this far above a node, which leaves room for an arrowhead.
TAG_ROOM = 34


class Box(NamedTuple):
    """Distances are from the node's centre."""

    lines: list[str]
    caption: list[str]
    half_width: float
    half_height: float
    # The node reaches this far sideways and downwards, with its caption.
    aside: float
    below: float

    @property
    def above(self) -> float:
        return self.half_height + TAG_ROOM


def box(node: Node) -> Box:
    """The caption is the node's description, or else its role, and then what is done to it."""
    lines = _wrapped(node.name)
    caption = _wrapped(node.description or ROLE_CAPTIONS.get(node.role, node.role))
    done = {"fixed": f"set to {node.value:g}", "noise": "set to noise", "augmented": "augmented"}
    if node.treatment in done:
        caption.append(done[node.treatment])
    half_width = max(RADIUS, round(NAME_SIZE * max(map(_ems, lines)) / 2) + PADDING)
    half_height = max(RADIUS, NAME_LINE * len(lines) // 2 + PADDING)
    return Box(
        lines,
        caption,
        half_width,
        half_height,
        aside=max([half_width, *(round(CAPTION_SIZE * _ems(line) / 2) for line in caption)]),
        below=half_height + (PADDING + CAPTION_LINE * len(caption) if caption else 0),
    )


def _wrapped(text: str) -> list[str]:
    """Lines break after a space, a hyphen or an underscore, and inside a word only if it fills a line."""
    lines: list[str] = []
    for word in re.findall(r"[^ _-]+[ _-]?|.", text):
        for piece in [word] if _ems(word) <= LINE_EMS else word:
            if lines and _ems(lines[-1] + piece.rstrip()) <= LINE_EMS:
                lines[-1] += piece
            else:
                lines.append(piece)
    return [line.strip() for line in lines if line.strip()]


def _ems(text: str) -> float:
    """A generous guess at the width of a text, because an exported picture is drawn in the reader's font."""
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW@%—":
        return 1.0
    if letter in "mw":
        return 0.85
    if letter in " ijlftrI.,:;'’!|()-":
        return 0.35
    return 0.72 if letter.isupper() else 0.57
