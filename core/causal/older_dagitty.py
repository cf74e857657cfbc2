"""DAGitty's older text: a line for each node, an empty line, and then the arrows as lists or as a matrix."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..errors import LabError
from ..mistakes import short
from ..words import one_line
from .graph import MAX_NAME, Graph
from .sketch import Sketch, on_line

# A status is a number, which means nothing, or letters for exposure, outcome, adjusted and unobserved.
_STATUS = re.compile(r"[0-9EOAU]+")
Line = tuple[int, list[str]]  # A line is its number and its words.


def is_older(text: str) -> bool:
    """Whether the text has no braces or arrows, and some line of it gives a node's status."""
    return not re.search(r"[{}]|->|<-", text) and any(
        _STATUS.fullmatch(word) for _, words in _lines(text) for word in words[1:]
    )


def read(text: str) -> Graph:
    sketch, lines = Sketch(), _lines(text)
    for number, words in lines:
        if not words and sketch.nodes:
            break
        if words:
            with on_line(number):
                _node(sketch, words)
    rest = [(number, words) for number, words in lines if words]
    is_matrix = all({*words} <= {"0", "1"} - set(sketch.nodes) for _, words in rest)
    arrows = _matrix(sketch, rest) if is_matrix and rest else _lists(sketch, rest)
    for (source, target), number in arrows.items():
        with on_line(number):
            sketch.arrow(source, "<->" if (target, source) in arrows else "->", target, number)
    return sketch.graph()


def _lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.lstrip().startswith("#"):
            yield number, line.split()


def _node(sketch: Sketch, words: list[str]) -> None:
    position = {"pos": words.pop()[1:]} if len(words) > 1 and words[-1].startswith("@") else {}
    status = words.pop() if len(words) > 1 else "1"
    if not _STATUS.fullmatch(status):
        raise LabError(
            f"“{short(status)}” is not a node’s status in DAGitty’s older format. Use 1, or E "
            "(exposure), O (outcome), A (adjusted) or U (unobserved), and an empty line before the arrows."
        )
    if (name := one_line(unquote(" ".join(words)))) in sketch.nodes:
        raise LabError(f"There is already a node named {name}.")
    sketch.node(name, dict.fromkeys(filter(str.isalpha, status.lower())) | position)


def _lists(sketch: Sketch, lines: list[Line]) -> dict[tuple[str, str], int]:
    """Each line names a cause and then its effects."""
    arrows: dict[tuple[str, str], int] = {}
    for number, words in lines:
        with on_line(number):
            source, *targets = _names(sketch, words)
        arrows |= {(source, target): number for target in targets}
    return arrows


def _names(sketch: Sketch, words: list[str]) -> list[str]:
    """A name may take several words. A position after an effect only bends its arrow."""
    names: list[str] = []
    name = ""
    for word in words:
        if name or len(names) < 2 or not word.startswith("@"):
            name = one_line(f"{name} {unquote(word)}")
        if name in sketch.nodes:
            names.append(name)
            name = ""
        if len(name) > MAX_NAME:
            break
    if name or not names:
        raise LabError(f"“{short(name)}” is not among the nodes that are listed above the first empty line.")
    return names


def _matrix(sketch: Sketch, rows: list[Line]) -> dict[tuple[str, str], int]:
    size = len(sketch.nodes)
    for number, cells in rows:
        if len(cells) != size or len(rows) != size:
            raise LabError(f"Line {number}: a matrix for {size} nodes needs {size} rows of {size} numbers.")
    return {
        (source, target): number
        for source, (number, cells) in zip(sketch.nodes, rows, strict=True)
        for target, cell in zip(sketch.nodes, cells, strict=True)
        if cell == "1"
    }
