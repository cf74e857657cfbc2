"""Which column of a table holds what."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ...errors import LabError
from .naming import own_words
from .sheets import Sheet, key_of
from .source import NO_COLUMN, ROLE_WORDS, Reading

# For some of the roles (image, domain, label and group), this gives the heading of the role's column.
Roles = dict[str, str]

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
    "label": ("labels diagnosis dx category finding", "target targets"),
}
# The first of these that a table has gives the groups. A patient goes before that patient's slides.
GROUP_NAMES = (
    *("patient", "patients", "participant", "subject", "case", "animal"),
    *("specimen", "lesion", "slide", "groups", "group"),
)
MARKS = dict.fromkeys(("true", "yes", "x"), True) | dict.fromkeys(("false", "no"), False)
# Columns are classes only if this share of their cells are marks, and of the rows have exactly one.
MOST = 0.8
OTHER_WAYS = {
    "domain": f" If all the pictures are from one site, choose {NO_COLUMN}.",
    "label": " If each class has a column of 0 and 1, choose all of those, with commas between them.",
}


def _plain_key(name: str) -> str:
    """The key without a word such as "ID" or "name" at its end."""
    return re.sub("(?<=...)(id|name|no|number|code)$", "", key_of(name))


def usual(header: Sequence[str], chosen: Roles) -> Roles:
    """The columns that have a chosen or a usual name."""
    spelt, roles = {key_of(name): name for name in reversed(header)}, {}
    for role, keys in (USUAL_NAMES | {role: (key_of(name),) for role, name in chosen.items()}).items():
        if present := [spelt[key] for key in keys if key in spelt]:
            roles[role] = chosen[role] if chosen.get(role) in header else present[0]
    return roles


def found(header: Sequence[str], chosen: Roles | None = None) -> Roles:
    roles = usual(header, chosen := chosen or {})
    for role in OTHER_NAMES:
        if role not in roles and role not in chosen:
            free = _candidates(header, role, roles.values())
            if len(free) == 1 or (free and role == "image"):
                roles[role] = free[0]
    return roles


def of_groups(header: Sequence[str], taken: Collection[str]) -> str | None:
    """The heading, among those not taken, that says that it names groups."""
    spelt = {_plain_key(name): name for name in reversed(header) if name not in taken}
    return next((spelt[key] for key in GROUP_NAMES if key in spelt), None)


def names_groups(heading: str) -> bool:
    return _plain_key(heading) in GROUP_NAMES


def may_name_kinds(heading: str) -> bool:
    """Whether it may just as well head a few kinds, such as treatment groups, or cases and controls."""
    return key_of(heading) in ("group", "case", "subject", "animal", "specimen", "lesion")


def is_vague(name: str) -> bool:
    """Whether it is a heading that a table about something else might well have."""
    return any({key_of(name), _plain_key(name)} & {*tiers[-1].split()} for tiers in OTHER_NAMES.values())


def _candidates(header: Sequence[str], role: str, taken: Collection[str]) -> list[str]:
    keys = [(name, (key_of if role == "image" else _plain_key)(name)) for name in header if name not in taken]
    for tier in OTHER_NAMES[role]:
        if present := [name for name, key in keys if key in (*USUAL_NAMES[role], *tier.split())]:
            return present
    return []


def of_sheet(sheet: Sheet, reading: Reading) -> Roles:
    """The user's choices go before what the format says, and that before the headings."""
    chosen = reading.columns
    given = {
        role: name for role, name in sheet.roles.items() if role != "group" and name not in chosen.values()
    }
    # A table that holds its pictures may call their column anything.
    holder = {"image": next(iter(sheet.holders))} if len(sheet.holders) == 1 else {}
    return found(sheet.header, holder | given | chosen)


def likely_group(sheet: Sheet, taken: Collection[str]) -> str | None:
    return sheet.roles.get("group") or of_groups(sheet.header, taken)


def suffice(sheet: Sheet, reading: Reading) -> bool:
    """Whether the table seems to give pictures their classes, or would if the user chose its columns."""
    roles = of_sheet(sheet, reading)
    return "image" in roles and bool(
        "label" in roles
        or reading.label_part
        or _candidates(sheet.header, "label", roles.values())
        or marked_columns(sheet, roles, reading, sheet.top)
    )


@lru_cache(maxsize=256)
def is_marked(cell: str) -> bool | None:
    """None for a cell that says neither yes nor no."""
    with suppress(ValueError):
        return {0.0: False, 1.0: True}.get(float(cell.replace(",", ".")))
    return MARKS.get(cell.lower())


def marked_columns(sheet: Sheet, roles: Roles, reading: Reading, rows: Iterable[list[str]]) -> list[str]:
    """The headings of a table that has a column for each class, with a 1 in the right one."""
    if "label" in roles:
        return []
    if reading.label_column:
        names = [*map(sheet.heading, reading.label_column.split(","))]
        return names if len(names) > 1 and all(names) else []
    free = [place for place, name in enumerate(sheet.header) if name and name not in roles.values()]
    filled: Counter[int] = Counter()
    clear: Counter[int] = Counter()
    patterns: Counter[frozenset[int]] = Counter()
    for row in rows:
        marks = {place: is_marked(row[place]) for place in free if row[place]}
        filled.update(marks.keys())
        clear.update(place for place, mark in marks.items() if mark is not None)
        patterns[frozenset(place for place, mark in marks.items() if mark)] += 1
    found = {place for place, count in clear.items() if count >= MOST * filled[place]}
    single = sum(count for marks, count in patterns.items() if len(marks & found) == 1)
    is_marking = len(found) > 1 and single >= MOST * patterns.total()
    return [sheet.header[place] for place in sorted(found) if is_marking]


def settled(sheet: Sheet, reading: Reading, *, has_site: bool = False) -> Sheet:
    """The sheet with all its `roles` and `marks`. If one is in doubt, the error asks the user to choose.

    A table needs no column of sites if it is one site's, or has no column that could be one.
    """
    header, table, roles = sheet.header, sheet.table, of_sheet(sheet, reading)
    rows = (row for _, row in sheet.rows())
    marked = [] if reading.label_part else marked_columns(sheet, roles, reading, rows)
    taken = [*roles.values(), *marked]
    spare = [name for name in header if name and name not in taken and not names_groups(name)]
    given = {*roles, *reading.parts, *(["label"] if marked else [])}
    is_domain_open = reading.domain_column or (spare and not has_site and not sheet.is_export)
    if reading.domain_column == NO_COLUMN or not is_domain_open:
        given.add("domain")
    for name in taken:
        if header.count(name) > 1:
            raise LabError(f"{table} has two columns called “{name}”. Rename or remove one.")
    for role in {**USUAL_NAMES, **reading.columns}:
        if role in reading.columns and role not in given:
            raise LabError(f"{table} has no column “{reading.columns[role]}”. {sheet.columns_in_words}")
        if role not in given:
            raise LabError(
                f"Choose the column of {table} that holds the {ROLE_WORDS[role]} (--{role}-column). "
                f"{sheet.columns_in_words}{OTHER_WAYS.get(role, '')}"
            )
    if len(set(needed := [roles[role] for role in USUAL_NAMES if role in roles])) < len(needed):
        raise LabError("The picture, the site and the class need three different columns.")
    if reading.seeks_groups and (group := likely_group(sheet, taken)):
        roles["group"] = group
    return replace(sheet, roles=roles, marks=dict(zip(marked, _classes(marked), strict=True)))


def _classes(names: list[str]) -> list[str]:
    """pandas names such columns label_benign and label_malignant."""
    heads = {name.partition("_")[0] for name in names}
    is_prefixed = len(heads) == 1 and "label" in found([*heads])
    return own_words(names) if is_prefixed else names
