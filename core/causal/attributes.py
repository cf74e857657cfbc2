"""What the attributes in square brackets mean, in DAGitty's text and in DOT.

An attribute with a value that is not named here is about drawing, such as a colour, and is passed over.
"""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import LabError
from ..words import one_line
from .graph import USUAL_ROLE, Mark
from .sketch import Sketch

# An attribute that is written without a value has None.
Attributes = Mapping[str, str | None]

_MARKS: dict[Mark, set[str]] = {
    "exposure": {"exposure", "e", "source"},
    "outcome": {"outcome", "o", "target"},
}
_HIDDEN = {"latent", "l", "unobserved", "u"}
_ADJUSTED, _SELECTED = {"adjusted", "a"}, {"selected", "s"}
_FLAGS = _HIDDEN.union(_ADJUSTED, _SELECTED, *_MARKS.values())
_YES = (None, "1", "true", "yes")
# Each of DOT's directions says whether the line has a head at its start, and at its end.
_HEADS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}


def describe(sketch: Sketch, name: str, attributes: Attributes, *, is_dot: bool) -> None:
    """An exposure becomes the domain and an outcome the label, unless the node is given a role as well."""
    flags = {key for key in _FLAGS.intersection(attributes) if attributes[key] in _YES}
    for key, value in attributes.items():
        if key not in flags and (value is None or (key in _FLAGS and not is_dot)):
            raise LabError(
                f"Cannot tell what “{one_line(key)[:40]}” says of {name}. A node can be marked exposure, "
                "outcome, latent, adjusted or selected, with no value."
            )
    fields: dict[str, Any] = {
        key: attributes[key]
        for key in ("role", "treatment", "value", "shows", "augmentation")
        if key in attributes
    }
    if (label := attributes.get("label")) is not None and not (is_dot and label in (name, "\\N")):
        fields["description"] = re.sub(r"\\[nlr]", " ", label) if is_dot else label
    marks = [mark for mark, words in _MARKS.items() if words & flags]
    if len(marks) > 1:
        raise LabError(f"{name} cannot be both the exposure and the outcome.")
    for mark in marks:
        fields |= {"mark": mark} if "role" in fields else {"role": USUAL_ROLE[mark]}
    if flags & _HIDDEN:
        fields["hidden"] = True
    if flags & _SELECTED:
        fields["selected"] = True
    if flags & _ADJUSTED:
        sketch.adjusted.append(name)
    sketch.change(name, **fields)
    if (position := attributes.get("pos")) is not None:
        sketch.place(name, position.removesuffix("!"), grows_upwards=is_dot)


def pointing(arrow: str, attributes: Attributes) -> str:
    """The arrow as it would be drawn: "->", "<-" or "<->"."""
    for key, value in attributes.items():
        if value is None:
            raise LabError(
                f"Cannot tell what “{one_line(key)[:40]}” says of an arrow. Mark a node on its own line."
            )
    if "lhead" in attributes or "ltail" in attributes:
        raise LabError("lhead and ltail only draw an arrow as far as a cluster. Write a -> { b c } instead.")
    if "invis" in (attributes.get("style") or ""):
        raise LabError("An invisible arrow may be a cause, or only arrange the picture. Show or remove it.")
    direction = attributes.get("dir") or "forward"
    if direction not in _HEADS:
        raise LabError(f"dir must be forward, back or both, and not “{one_line(direction)[:40]}”.")
    at_start, at_end = _HEADS[direction]
    if arrow != "->" and direction != "forward" and (arrow, direction) != ("<->", "both"):
        raise LabError(f"“{arrow}” and dir={direction} both give a direction. Keep one of them.")
    at_start &= attributes.get("arrowtail") != "none"
    at_end &= attributes.get("arrowhead") != "none"
    if not (at_start or at_end):
        raise LabError("A line with no arrowhead has no definite direction. Use ->, <- or <->.")
    return arrow if arrow != "->" else "<->" if at_start and at_end else "<-" if at_start else "->"
