"""DAGitty's `dag { ... }` text, as its site and its R package write it."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, pairwise, product
from typing import Any, NamedTuple

from ..errors import LabError
from ..words import listing, one_line
from . import layout
from .graph import CycleError, Edge, Graph, Node, check_acyclic, check_size

MAX_DEPTH = 20
# Repeated arrows count too, because an arrow between two groups stands for one between every pair.
MAX_ARROWS = 20_000

_TOKEN = re.compile(
    r"""(?P<skip>[\s;,]+|(?:\#|//)[^\n]*)
      | (?P<arrow><->|->|<-(?!@))
      | (?P<undirected>@->|<-@|--@|@--|@-@|--)
      | (?P<word>-?[\w.\u0300-\u036f]+)
      | "(?P<string>(?:\\"|\\\n|[^"\n])*+)"
      | (?P<sign>[][{}=])
      | (?P<stray>.)""",
    re.VERBOSE,
)
_KINDS = ("dag", "digraph", "pdag", "mag", "pag", "graph")
_FLAGS: dict[str, dict[str, Any]] = {
    **{word: {"hidden": True} for word in ("latent", "l", "unobserved", "u")},
    **{word: {"role": "domain"} for word in ("exposure", "e", "source")},
    **{word: {"role": "label"} for word in ("outcome", "o", "target")},
}
_CONDITIONED = ("adjusted", "a", "selected", "s")
_RESERVED = ("graph", "node")


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def read(text: str) -> Graph:
    """Reads DAGitty's text.

    The exposure becomes the domain, the outcome the label, and `a <-> b` a hidden common cause.
    """
    return _Reader(text).graph()


def write(graph: Graph) -> str:
    """The graph as DAGitty's text. What DAGitty has no word for goes in extra attributes, which it keeps."""
    lines = [f"{key}={_quoted(text)}" for key, text in (("title", graph.title), ("note", graph.note)) if text]
    at = layout.positions(graph)
    for node in graph.nodes:
        if node.name in _RESERVED:
            raise LabError(f"DAGitty does not allow a node named “{node.name}”. Rename it first.")
        attributes = {
            "exposure": node.role == "domain",
            "outcome": node.role == "label",
            "latent": node.hidden,
            'pos="{:.3f},{:.3f}"'.format(*(one / 100 for one in at[node.name])): True,
            f"label={_quoted(node.description)}": node.description,
            f'role="{node.role}"': node.role in ("confounder", "feature", "input"),
            f'treatment="{node.treatment}"': node.treatment != "none",
            f'shows="{node.shows}"': node.shows is not None,
            f'value="{node.value}"': node.value,
        }
        lines.append(
            f"{_identifier(node.name)} [{','.join(text for text, used in attributes.items() if used)}]"
        )
    for edge in graph.edges:
        strength = "" if edge.strength == 1 else f' [strength="{edge.strength}"]'
        lines.append(f"{_identifier(edge.source)} -> {_identifier(edge.target)}{strength}")
    return "\n".join(["dag {", *lines, "}", ""])


def _quoted(text: str) -> str:
    # A DAGitty string cannot end with a backslash, so a space is added, which reading trims again.
    return '"' + text.replace('"', '\\"') + (" " if text.endswith("\\") else "") + '"'


def _identifier(name: str) -> str:
    return name if re.fullmatch(r"[0-9a-zA-Z_.]+", name) and name != "edge" else _quoted(name)


@contextmanager
def _on_line(line: int) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"Line {line}: {error}") from None


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    line = 1
    for match in _TOKEN.finditer("\n".join(text.splitlines())):
        kind = match.lastgroup or ""
        found = match[kind]
        if kind == "undirected":
            raise LabError(f"Line {line}: the edge “{found}” has no definite direction. Use ->, <- or <->.")
        if found == '"' and kind == "stray":
            raise LabError(f"Line {line}: a quotation mark is never closed.")
        if kind == "stray":
            raise LabError(
                f"Line {line}: cannot read “{one_line(found) or ascii(found)}”. Give only the "
                'dag { ... } text, with arrows written -> and unusual names in "straight quotes".'
            )
        if kind != "skip":
            text = found.replace('\\"', '"').replace("\\\n", "")
            tokens.append(_Token(found if kind == "sign" else kind, text, line))
        line += found.count("\n")
    return [*tokens, _Token("end", "", line)]


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = _tokens(text)
        self.index = 0
        self.nodes: dict[str, Node] = {}
        self.points: dict[str, layout.Point] = {}
        self.edges: dict[tuple[str, str], tuple[Edge, int]] = {}
        self.two_headed: dict[tuple[str, ...], int] = {}
        self.options: dict[str, str] = {}
        self.conditioned: list[str] = []
        self.arrows_read = 0

    def graph(self) -> Graph:
        if self._header():
            self._group(depth=0)
        elif any(token.kind == "arrow" for token in self.tokens):
            self._statements(depth=0)  # DAGitty lets the `dag { }` wrapper be left out.
        else:
            raise LabError(
                f"Line {self._peek().line}: expected DAGitty’s dag {{ ... }} text, or SDA Lab’s JSON."
            )
        self._take("end", wanted="nothing after the end of the graph")
        try:
            check_acyclic(self.edges)
        except CycleError as error:
            raise LabError(
                f"Line {max(self.edges[ends][1] for ends in pairwise(error.cycle))}: {error}"
            ) from None
        for pair, line in self.two_headed.items():
            with _on_line(line):
                self._common_cause(pair)

        note = self.options.get("note", "")
        if self.conditioned:
            names = listing(dict.fromkeys(self.conditioned))[:600]
            note = f"DAGitty’s marks “adjusted” and “selected” are not used here. They were on {names}."
        at = layout.stretched(self.points)
        return Graph.checked(
            title=self.options.get("title", ""),
            note=note,
            nodes=[node.but(position=at.get(name)) for name, node in self.nodes.items()],
            edges=[edge for edge, _ in self.edges.values()],
        )

    def _peek(self, ahead: int = 0) -> _Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def _take(self, *kinds: str, wanted: str) -> _Token:
        token = self._peek()
        if token.kind not in kinds:
            found = "the text ends" if token.kind == "end" else f"found “{one_line(token.text)[:40]}”"
            # A missing name is noticed on the next line, but belongs to the arrow before it.
            before = self.tokens[self.index - 1]
            line = before.line if before.kind in ("arrow", "=") else token.line
            raise LabError(f"Line {line}: expected {wanted}, but {found}.")
        self.index += 1
        return token

    def _header(self) -> bool:
        start = int(self._peek().text.lower() == "strict")
        kind = self._peek(start)
        if kind.kind == "word" and kind.text.lower() in _KINDS:
            brace = start + 1 + (self._peek(start + 1).kind in ("word", "string"))
            if self._peek(brace).kind == "{":
                if kind.text.lower() in ("mag", "pag"):
                    raise LabError(
                        f"Line {kind.line}: the arrows of a {kind.text} are not direct causes. Use a dag."
                    )
                self.index = brace
                return True
        for token, following in pairwise(self.tokens):
            if (token.kind, token.text.lower(), following.kind) == ("word", "dag", "{"):
                raise LabError(
                    f"Line {self._peek().line}: remove the text before “dag {{” on line {token.line}."
                )
        return False

    def _group(self, depth: int) -> list[str]:
        opening = self._take("{", wanted="“{”")
        if depth > MAX_DEPTH:
            raise LabError(f"Line {opening.line}: braces are nested more than {MAX_DEPTH} deep.")
        names = self._statements(depth)
        self._take("}", wanted=f"a “}}” to close the “{{” of line {opening.line}")
        return names

    def _statements(self, depth: int) -> list[str]:
        names: dict[str, None] = {}
        while (token := self._peek()).kind not in ("}", "end"):
            if self._peek(1).kind == "=":
                self.options.update([self._attribute()])
            elif token.kind == "word" and token.text in (*_RESERVED, "edge") and self._peek(1).kind == "[":
                self.index += 1
                self._attributes()  # These attributes are defaults for drawing, which are ignored.
            else:
                names.update(dict.fromkeys(self._chain(depth)))
        return list(names)

    def _chain(self, depth: int) -> list[str]:
        line = self._peek().line
        groups, arrows = [self._operand(depth)], []
        while self._peek().kind == "arrow":
            arrows.append(self._take("arrow", wanted="an arrow"))
            groups.append(self._operand(depth))
        attributes = self._attributes()
        for arrow, (left, right) in zip(arrows, pairwise(groups), strict=True):
            with _on_line(arrow.line):
                for first, second in product(left, right):
                    self._arrow(first, arrow, second, attributes.get("strength", "1"))
        if not arrows:
            with _on_line(line):
                for name in groups[0]:
                    self._describe(name, attributes)
        return [name for group in groups for name in group]

    def _operand(self, depth: int) -> list[str]:
        if self._peek().kind == "{":
            return self._group(depth + 1)
        token = self._take("word", "string", wanted="a node’s name")
        with _on_line(token.line):
            node = Node.checked(name=token.text)
            self.nodes.setdefault(node.name, node)
            check_size(len(self.nodes))
        return [node.name]

    def _attributes(self) -> dict[str, str]:
        if self._peek().kind != "[":
            return {}
        opening = self._take("[", wanted="“[”")
        attributes: dict[str, str] = {}
        while self._peek().kind in ("word", "string"):
            attributes.update([self._attribute()])
        self._take("]", wanted=f"a “]” to close the “[” of line {opening.line}")
        return attributes

    def _attribute(self) -> tuple[str, str]:
        key = self._take("word", "string", wanted="a name").text
        if self._peek().kind != "=":
            return key, ""
        self.index += 1
        return key, self._take("word", "string", wanted=f"a value for {one_line(key)[:40]}").text

    def _describe(self, name: str, attributes: dict[str, str]) -> None:
        fields: dict[str, Any] = {
            key: attributes[key] for key in ("role", "treatment", "value", "shows") if key in attributes
        }
        if "label" in attributes:
            fields["description"] = attributes["label"]
        for key in attributes:
            fields |= _FLAGS.get(key, {})
            if key in _CONDITIONED:
                self.conditioned.append(name)
        self.nodes[name] = self.nodes[name].but(**fields)
        if "pos" in attributes:
            try:
                x, y = map(float, attributes["pos"].removesuffix("!").split(","))
            except ValueError:
                x = y = math.nan
            if not abs(x) + abs(y) < 1e12:
                raise LabError(f'The position of {name} must be two numbers, such as pos="0.5,-1.2".')
            self.points[name] = x, y

    def _arrow(self, first: str, arrow: _Token, second: str, strength: str) -> None:
        self.arrows_read += 1
        if self.arrows_read > MAX_ARROWS:
            raise LabError(f"The text lists more than {MAX_ARROWS:,} arrows.")
        if first == second:
            raise CycleError([first, first])
        if arrow.text == "<->":
            self.two_headed.setdefault(tuple(sorted((first, second))), arrow.line)
            return
        source, target = (first, second) if arrow.text == "->" else (second, first)
        edge = Edge.checked(source=source, target=target, strength=strength)
        self.edges.setdefault(edge.ends, (edge, arrow.line))

    def _common_cause(self, pair: tuple[str, ...]) -> None:
        name = next(f"U{number}" for number in count(1) if f"U{number}" not in self.nodes)
        self.nodes[name] = Node(name=name, role="confounder", hidden=True, description="common cause")
        check_size(len(self.nodes))
        self.edges |= {(name, end): (Edge(source=name, target=end), 0) for end in pair}
        if all(end in self.points for end in pair):
            self.points[name] = layout.beside(
                self.points[pair[0]], self.points[pair[1]], self.points.values()
            )
