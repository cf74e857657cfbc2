"""Which column of a table holds what."""

import re
from collections.abc import Sequence

from ...errors import LabError
from ...words import listing
from .trees import folded

USUAL_NAMES = {
    "image": ("path", "image", "imagepath", "filepath", "file", "filename"),
    "domain": ("domain",),
    "label": ("label", "class"),
}
# These names only prompt a hint, because a column called "group" is just as often the treatment group.
LIKELY_GROUPS = ("patient", "patientid", "subject", "subjectid", "slide", "slideid", "group")


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", folded(name))


def found(header: Sequence[str], chosen: dict[str, str]) -> dict[str, int]:
    """The index of the column for each role that has one."""
    keys = list(map(_key, header))
    places = {}
    for role, names in (USUAL_NAMES | {role: (_key(name),) for role, name in chosen.items()}).items():
        if chosen.get(role) in header:
            places[role] = header.index(chosen[role])
        elif present := [name for name in names if name in keys]:
            places[role] = keys.index(present[0])
    return places


def suffice(header: Sequence[str], chosen: dict[str, str]) -> bool:
    return found(header, chosen).keys() >= USUAL_NAMES.keys()


def require(table: str, header: Sequence[str], chosen: dict[str, str]) -> dict[str, int]:
    places = found(header, chosen)
    present = f"Its columns are {listing(f'“{name[:40]}”' for name in header[:30] if name)}."
    for role in {**USUAL_NAMES, **chosen}:
        if role in chosen and role not in places:
            raise LabError(f"{table} has no column “{chosen[role]}”. {present}")
        if role not in places:
            raise LabError(f"Choose the column of {table} that holds the {role} (--{role}-column). {present}")
        if header.count(name := header[places[role]]) > 1:
            raise LabError(f"{table} has two columns called “{name}”. Rename or remove one.")
    if len({places[role] for role in USUAL_NAMES}) < len(USUAL_NAMES):
        raise LabError("The image, the domain and the label need three different columns.")
    return places


def group_hint(header: Sequence[str], places: dict[str, int]) -> list[str]:
    unused = [name for place, name in enumerate(header) if place not in places.values()]
    return [
        f"The table has a column “{name}”. If images that share it are alike, make it the group column, "
        "so that they are never split between training and validation."
        for name in unused
        if "group" not in places and _key(name) in LIKELY_GROUPS
    ][:1]
