"""The grammar that DAGitty's `dag { ... }` and DOT's `digraph { ... }` share."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

from ..errors import LabError
from ..mistakes import short
from .graph import GRAPH_TEXTS, Graph
from .sketch import Attributes, Sketch, on_line

MAX_DEPTH = 20

_TOKEN = re.compile(
    r"""(?P<skip>\s+|(?:(?<![\w.])\#|//)[^\n]*|/\*(?s:.*?)\*/)
      | (?P<arrow><->|->|<-(?!@))
      | (?P<undirected>@->|<-@|--@|@--|@-@|--)
      | (?P<word>-?[\w.\u0300-\u036f]+(?:-[\w.\u0300-\u036f]+)*+)
      | "(?P<string>(?:\\"|\\\n|[^"\n])*+)"
      | (?P<sign>[][{}=;,:])
      | (?P<stray>.)""",
    re.VERBOSE,
)
_KINDS = ("dag", "digraph", "pdag", "mag", "pag", "graph")
_NAMES = ("word", "string")
# Each of DOT's directions says whether the line has a head at its start, and at its end.
_HEADS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


@dataclass
class _Group:
    """The nodes between two braces, and the attributes that its new nodes and arrows start with."""

    defaults: dict[str, Attributes]
    depth: int = 0
    names: dict[str, None] = field(default_factory=dict)
    subgraphs: dict[str, "_Group"] = field(default_factory=dict)


def read(text: str) -> Graph:
    return _Reader(text).graph()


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
                f"Line {line}: cannot read “{short(found) or ascii(found)}”. Give only the "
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
        self.sketch = Sketch()
        self.options: dict[str, str | None] = {}

    def graph(self) -> Graph:
        whole = _Group({"node": {}, "edge": {}, "graph": {}})
        if self._header():
            self._braced(whole)
        elif any(token.kind == "arrow" for token in self.tokens):
            self._statements(whole)  # DAGitty lets the `dag { }` wrapper be left out.
        else:
            raise LabError(
                f"Line {self._peek().line}: expected DAGitty’s dag {{ ... }} text, DOT, or SDA Lab’s JSON."
            )
        self._skip(";")
        self._take("end", wanted="nothing after the end of the graph")
        return self.sketch.graph(*(self.options.get(key) or "" for key in GRAPH_TEXTS))

    def _peek(self, ahead: int = 0) -> _Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def _take(self, *kinds: str, wanted: str) -> _Token:
        token = self._peek()
        if token.kind not in kinds:
            found = "the text ends" if token.kind == "end" else f"found “{short(token.text)}”"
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
            brace = start + 1 + (self._peek(start + 1).kind in _NAMES)
            if self._peek(brace).kind == "{":
                if kind.text.lower() in ("mag", "pag"):
                    raise LabError(
                        f"Line {kind.line}: the arrows of a {kind.text} are not direct causes. Use a dag."
                    )
                self.index, self.sketch.is_dot = brace, kind.text.lower() == "digraph"
                return True
        for token, following in pairwise(self.tokens):
            if (token.kind, token.text.lower(), following.kind) == ("word", "dag", "{"):
                raise LabError(
                    f"Line {self._peek().line}: remove the text before “dag {{” on line {token.line}."
                )
        return False

    def _skip(self, *kinds: str) -> bool:
        start = self.index
        while self._peek().kind in kinds:
            self.index += 1
        return self.index > start

    def _keyword(self) -> str:
        token = self._peek()
        return "" if token.kind != "word" else token.text.lower() if self.sketch.is_dot else token.text

    def _braced(self, group: _Group) -> None:
        opening = self._take("{", wanted="“{”")
        if group.depth > MAX_DEPTH:
            raise LabError(f"Line {opening.line}: braces are nested more than {MAX_DEPTH} deep.")
        self._statements(group)
        self._take("}", wanted=f"a “}}” to close the “{{” of line {opening.line}")

    def _statements(self, group: _Group) -> None:
        self._skip(";", ",")
        while self._peek().kind not in ("}", "end"):
            if self._peek(1).kind == "=":
                option = self._attribute()
                if not group.depth:
                    self.options.update([option])
            elif (keyword := self._keyword()) in group.defaults and self._peek(1).kind == "[":
                self.index += 1
                group.defaults[keyword] = {**group.defaults[keyword], **self._attributes()}
            else:
                self._chain(group)
            self._skip(";", ",")

    def _chain(self, group: _Group) -> None:
        line = self._peek().line
        ends, arrows = [self._operand(group)], []
        while self._peek().kind == "arrow":
            arrows.append(self._take("arrow", wanted="an arrow"))
            ends.append(self._operand(group))
        attributes = self._attributes()
        for arrow, (left, right) in zip(arrows, pairwise(ends), strict=True):
            with on_line(arrow.line):
                given = {**group.defaults["edge"], **attributes}
                sign = _as_drawn(arrow.text, given)
                for first, second in product(left, right):
                    self.sketch.arrow(first, sign, second, arrow.line, given.get("strength") or "1")
        if attributes and not arrows:
            with on_line(line):
                for name in ends[0]:
                    self.sketch.describe(name, attributes)
        group.names |= dict.fromkeys(name for names in ends for name in names)

    def _operand(self, group: _Group) -> Collection[str]:
        """Gives the nodes at one end of an arrow."""
        inner, is_dot = _Group(dict(group.defaults), group.depth + 1), self.sketch.is_dot
        if self._keyword() == "subgraph" and (is_dot or "{" in (self._peek(1).kind, self._peek(2).kind)):
            self.index += 1
            if self._peek().kind in _NAMES:
                # A name that was used before opens the same subgraph again.
                inner = group.subgraphs.setdefault(self._take(*_NAMES, wanted="a name").text, inner)
        elif self._peek().kind != "{":
            names = [self._node(group)]
            # In DOT a comma joins nodes, where in DAGitty's text it separates statements.
            while is_dot and self._peek(1).kind in _NAMES and self._skip(","):
                names.append(self._node(group))
            return names
        self._braced(inner)
        return inner.names

    def _node(self, group: _Group) -> str:
        token = self._take(*_NAMES, wanted="a node’s name")
        while self.sketch.is_dot and self._skip(":"):
            self._take(*_NAMES, wanted="a port’s name")  # A port only says where an arrow meets the node.
        with on_line(token.line):
            if token.kind == "word" and token.text.startswith("-"):
                raise LabError(f'The hyphen in “{short(token.text)}” is stray. Put such a name in "quotes".')
            return self.sketch.node(token.text, group.defaults["node"])

    def _attributes(self) -> Attributes:
        attributes: dict[str, str | None] = {}
        while self._peek().kind == "[":
            opening = self._take("[", wanted="“[”")
            while self._peek().kind in _NAMES:
                attributes.update([self._attribute()])
                self._skip(";", ",")
            self._take("]", wanted=f"a “]” to close the “[” of line {opening.line}")
        return attributes

    def _attribute(self) -> tuple[str, str | None]:
        key = self._take(*_NAMES, wanted="a name").text
        if self._peek().kind != "=":
            return key, None
        self.index += 1
        return key, self._take(*_NAMES, wanted=f"a value for {short(key)}").text


def _as_drawn(sign: str, attributes: Attributes) -> str:
    """The arrow as Graphviz would draw it with these attributes: "->", "<-" or "<->"."""
    for key, value in attributes.items():
        if value is None:
            raise LabError(f"Cannot tell what “{short(key)}” says of an arrow. Mark a node on its own line.")
    if "lhead" in attributes or "ltail" in attributes:
        raise LabError("lhead and ltail only draw an arrow as far as a cluster. Write a -> { b c } instead.")
    if "invis" in (attributes.get("style") or ""):
        raise LabError("An invisible arrow may be a cause, or only arrange the picture. Show or remove it.")
    direction = attributes.get("dir") or "forward"
    if direction not in _HEADS:
        raise LabError(f"dir must be forward, back or both, and not “{short(direction)}”.")
    at_start, at_end = _HEADS[direction]
    if sign != "->" and direction != "forward" and (sign, direction) != ("<->", "both"):
        raise LabError(f"“{sign}” and dir={direction} both give a direction. Keep one of them.")
    at_start &= attributes.get("arrowtail") != "none"
    at_end &= attributes.get("arrowhead") != "none"
    if not (at_start or at_end):
        raise LabError("A line with no arrowhead has no definite direction. Use ->, <- or <->.")
    return sign if sign != "->" else "<->" if at_start and at_end else "<-" if at_start else "->"
