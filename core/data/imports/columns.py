"""Which column of a table holds what."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from ...errors import LabError
from ...words import listing
from .naming import own_words
from .sheets import Sheet, key_of
from .source import NO_COLUMN, ROLE_WORDS, Reading

# The first of these names that a table has is taken.
USUAL_NAMES = {
    "image": ("path", "image", "imagepath", "filepath", "file", "filename"),
    "domain": ("domain",),
    "label": ("label", "class"),
}
# Without a usual name, each tier is tried in turn. Two columns of one tier leave the choice to the user.
OTHER_NAMES = {
    "image": (
        "imagefile imagefilename imagename imgpath imgname img fname picture photo images files filenames",
        "imageid imgid fileid",
        "id name",
    ),
    "domain": (
        "domains site sites hospital centre center clinic lab laboratory institution institute",
        "scanner camera device source location",
    ),
    "label": (
        "labels diagnosis dx category finding",
        "target targets",
    ),
}
# The first of these that a table has gives the groups. A patient goes before that patient's slides.
GROUP_NAMES = (
    *("patient", "patients", "participant", "subject", "case", "animal"),
    *("specimen", "lesion", "slide", "groups", "group"),
)
MARKS = dict.fromkeys(("true", "yes", "x"), True) | dict.fromkeys(("false", "no"), False)
# Columns are classes only if this share of their cells are marks, and of the rows have exactly one.
MOST = 0.8


def _plain_key(name: str) -> str:
    """The key without a word such as "ID" or "name" at its end."""
    return re.sub("(?<=...)(id|name|no|number|code)$", "", key_of(name))


def usual(header: Sequence[str], chosen: dict[str, str]) -> dict[str, int]:
    """The index of the column for each role that has a chosen or a usual name."""
    keys = list(map(key_of, header))
    places = {}
    for role, names in (USUAL_NAMES | {role: (key_of(name),) for role, name in chosen.items()}).items():
        if chosen.get(role) in header:
            places[role] = header.index(chosen[role])
        elif present := [name for name in names if name in keys]:
            places[role] = keys.index(present[0])
    return places


def found(header: Sequence[str], chosen: dict[str, str]) -> dict[str, int]:
    """The index of the column for each role that has one."""
    places = usual(header, chosen)
    for role in OTHER_NAMES:
        if role not in places and role not in chosen:
            free = _candidates(header, role, places.values())
            if len(free) == 1 or (free and role == "image"):
                places[role] = free[0]
    return places


def of_groups(header: Sequence[str], taken: Collection[int]) -> int | None:
    """The index of the column, among those not taken, whose heading says that it names groups."""
    keys = {_plain_key(name): place for place, name in reversed([*enumerate(header)]) if place not in taken}
    return next((keys[name] for name in GROUP_NAMES if name in keys), None)


def names_groups(heading: str) -> bool:
    return _plain_key(heading) in GROUP_NAMES


def may_name_kinds(heading: str) -> bool:
    """Whether it may just as well head a few kinds, such as treatment groups, or cases and controls."""
    return key_of(heading) in ("group", "case", "subject", "animal", "specimen", "lesion")


def is_vague(name: str) -> bool:
    """Whether it is a heading that a table about something else might well have."""
    return any({key_of(name), _plain_key(name)} & {*tiers[-1].split()} for tiers in OTHER_NAMES.values())


def _candidates(header: Sequence[str], role: str, taken: Iterable[int]) -> list[int]:
    keys = {place: (key_of if role == "image" else _plain_key)(name) for place, name in enumerate(header)}
    free = keys.keys() - set(taken)
    for tier in OTHER_NAMES[role]:
        names = [*USUAL_NAMES[role], *tier.split()]
        if present := sorted(place for place in free if keys[place] in names):
            return present
    return []


def of_sheet(sheet: Sheet, reading: Reading) -> dict[str, int]:
    chosen = reading.columns
    given = {
        role: name for role, name in sheet.roles.items() if role != "group" and name not in chosen.values()
    }
    # A table that holds its pictures may call their column anything.
    holder = {"image": next(iter(sheet.holders))} if len(sheet.holders) == 1 else {}
    return found(sheet.header, holder | given | chosen)


def likely_group(sheet: Sheet, taken: Collection[int]) -> int | None:
    return sheet.header.index(name) if (name := sheet.roles.get("group")) else of_groups(sheet.header, taken)


def suffice(sheet: Sheet, reading: Reading) -> bool:
    """Whether the table seems to give images their classes, or would if the user chose among its columns."""
    places = of_sheet(sheet, reading)
    return "image" in places and bool(
        "label" in places
        or reading.label_part
        or _candidates(sheet.header, "label", places.values())
        or marked_columns(sheet, places, reading, sheet.top)
    )


@lru_cache(maxsize=256)
def _is_marked(cell: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    with suppress(ValueError):
        return {0.0: False, 1.0: True}.get(float(cell.replace(",", ".")))
    return MARKS.get(cell.lower())


def marked_columns(
    sheet: Sheet, places: dict[str, int], reading: Reading, rows: Iterable[list[str]]
) -> list[int]:
    """The columns of a table that has one for each class, with a 1 in the right one."""
    if reading.label_column:
        keys, names = [*map(key_of, sheet.header)], [*map(key_of, reading.label_column.split(","))]
        return [*map(keys.index, names)] if len(names) > 1 and {*names} <= {*keys} else []
    free = [place for place, name in enumerate(sheet.header) if name and place not in places.values()]
    filled: Counter[int] = Counter()
    clear: Counter[int] = Counter()
    patterns: Counter[frozenset[int]] = Counter()
    for row in rows:
        marks = {place: _is_marked(row[place]) for place in free if row[place]}
        filled.update(marks.keys())
        clear.update(place for place, mark in marks.items() if mark is not None)
        patterns[frozenset(place for place, mark in marks.items() if mark)] += 1
    found = {place for place, count in clear.items() if count >= MOST * filled[place]}
    single = sum(count for marks, count in patterns.items() if len(marks & found) == 1)
    return sorted(found) if len(found) > 1 and single >= MOST * patterns.total() else []


@dataclass(frozen=True)
class Places:
    of_roles: dict[str, int]
    # In a table with a column for each class, this maps each such column to its class.
    of_classes: dict[int, str]

    def cell(self, row: list[str], role: str) -> str:
        return row[self.of_roles[role]] if role in self.of_roles else ""

    def labels(self, row: list[str]) -> list[str]:
        if not self.of_classes:
            return [self.cell(row, "label")]
        return [name for place, name in self.of_classes.items() if _is_marked(row[place])] or [""]


def require(sheet: Sheet, reading: Reading, *, has_site: bool) -> Places:
    """A table needs no column of the domain if it is one site's, or has no column that could be one."""
    header, table, places = sheet.header, sheet.table, of_sheet(sheet, reading)
    marked = []
    if "label" not in places and not reading.label_part:
        marked = marked_columns(sheet, places, reading, (row for _, row in sheet.rows()))
    spare = [
        name
        for place, name in enumerate(header)
        if name and place not in (*places.values(), *marked) and not names_groups(name)
    ]
    given = {*places, *reading.parts, *(["label"] if marked else [])}
    is_domain_open = reading.domain_column or (spare and not has_site and not sheet.is_export)
    if reading.domain_column == NO_COLUMN or not is_domain_open:
        given.add("domain")
    present = f"Its columns are {listing(f'“{name[:40]}”' for name in header[:30] if name)}."
    for role in {**USUAL_NAMES, **reading.columns}:
        if role in reading.columns and role not in given:
            raise LabError(f"{table} has no column “{reading.columns[role]}”. {present}")
        if role not in given:
            raise LabError(
                f"Choose the column of {table} that holds the {ROLE_WORDS[role]} (--{role}-column). "
                f"{present}{_ELSE[role]}"
            )
        if role in places and header.count(name := header[places[role]]) > 1:
            raise LabError(f"{table} has two columns called “{name}”. Rename or remove one.")
    if len(set(needed := [places[role] for role in USUAL_NAMES if role in places])) < len(needed):
        raise LabError("The picture, the site and the class need three different columns.")
    if reading.seeks_groups and (group := likely_group(sheet, [*places.values(), *marked])) is not None:
        places["group"] = group
    classes = dict(zip(marked, _classes([header[place] for place in marked]), strict=True))
    return Places(places, classes)


_ELSE = {
    "image": "",
    "domain": f" If all the pictures are from one site, choose {NO_COLUMN}.",
    "label": " If each class has a column of 0 and 1, choose all of those, with commas between them.",
}


def _classes(names: list[str]) -> list[str]:
    """pandas names such columns label_benign and label_malignant."""
    heads = {name.partition("_")[0] for name in names}
    is_prefixed = len(heads) == 1 and bool(found([*heads], {}).keys() & {"label"})
    return own_words(names) if is_prefixed else names
