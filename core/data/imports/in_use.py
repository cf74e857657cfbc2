"""Decides which tables say what the pictures are, if the folders do not, and why no other file does."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ...errors import LabError
from ...words import counted, listing
from . import columns, readers, tables
from .files import Files
from .named_files import DICOM_INDEX, is_picture
from .sheets import Sheet
from .source import USE_FOLDERS, Reading

SUBMISSION = re.compile(r"submission|sample[ _-]?(solution|submit)", re.IGNORECASE)
LABELS = re.compile(r"label|annot|class|truth|metadata|categor|observation", re.IGNORECASE)
PAPERWORK = {".md", ".pdf", ".docx", ".py", ".ipynb", ".ini", ".html"}
# Files of these kinds are named only if they look like labels. Files of any other kind may hold pictures.
RECORDS = {*readers.READERS, ".xml", ".yaml", ".yml", ".mat", ".db", ".ddb", ".lst"} - {*readers.SHARDED}
MOST_NAMED = 6
MADE_UP = "It is a competition’s example of how to hand in answers, so its classes are made up."
TO_USE_FOLDERS = f" To go by the folders’ names instead, choose those (--table {USE_FOLDERS})."


@dataclass
class Tables:
    """The sheets that give the classes. If there are none, the folders do."""

    in_use: list[Sheet] = field(default_factory=list)
    # Each of these tables comes with the reason why it is not used.
    unused: dict[str, str] = field(default_factory=dict)


def decide(files: Files) -> Tables:
    reading = files.reading
    if reading.table:
        named = [] if reading.table == USE_FOLDERS else readers.named(files, reading.table)
        chosen = [sheet for table in named for sheet in readers.sheets(files, table)]
        return Tables(chosen, dict.fromkeys(readers.among(files), ""))
    # A fitting sheet has columns of pictures and classes, and a related one names some of these pictures.
    sheets, fitting, unreadable, unused = [], [], {}, {}
    for table in readers.among(files):
        if files.is_current and SUBMISSION.search(posixpath.basename(table)) and table != files.tree.only:
            unused[table] = MADE_UP
            continue
        try:
            sheets += (found := readers.sheets(files, table))
            fitting += [sheet for sheet in found if columns.suffice(sheet, reading)]
        except LabError as error:
            unreadable[table], unused[table] = error, str(error)
    if reading.columns and not (sheets or unreadable):
        raise LabError("Columns were chosen, but there is no table among these files.")

    levels = [] if reading.columns else files.folders.telling
    is_tidy = len(levels) >= 2 or (not reading.columns and {"domain", "label"} <= reading.parts.keys())
    related = [sheet for sheet in sheets if _is_about_pictures(files, sheet, is_tidy)]
    exports = [sheet for sheet in related if sheet.is_export]
    labelling = [sheet for sheet in fitting if sheet in related and sheet not in exports]
    whole = [one for one in labelling if reading.domain_part or "domain" in columns.of_sheet(one, reading)]
    plain = [one for one in whole if not _has_vague_names(one, reading)]
    says_less = bool(levels) and (is_tidy or not any(tables.sites_of(files, exports)))
    are_folders_better = says_less and all(_only_numbers_folders(files, one) for one in exports)
    if exports and not plain and not are_folders_better:
        in_use = exports
    elif is_tidy:  # Tidy folders give way only to tables that say all that they do.
        is_by_site = bool(levels) and {*tables.sites_of(files, labelling)} <= levels[0]
        in_use = plain or (labelling if is_by_site else [])
    elif related or levels:
        unclear = [one for one in related if one not in exports and (len(one.header) > 1 or not levels)]
        in_use = _with_namesakes(whole or labelling or unclear[:1], sheets, unreadable)
    elif unreadable and not fitting:  # It may well be the one that says what the pictures are.
        raise next(iter(unreadable.values()))
    else:
        is_needed = reading.columns or not (reading.parts or len(files.folders.typical) >= 2)
        in_use = fitting or (sheets[:1] if is_needed else [])

    for table in unreadable if files.is_current and not (in_use or is_tidy) else ():
        if _mentions_pictures(files, table):  # The folders would otherwise be taken for the classes.
            raise LabError(f"{unreadable[table]}{TO_USE_FOLDERS if levels else ''}")
    for sheet in sheets:
        if sheet in related:
            other = f"{in_use[0].name} gives the classes" if in_use else "The folders give the classes"
            why = other if sheet in fitting else "None of its columns is known to hold a class"
            unused[sheet.table] = f"{why}. You can choose it instead (--table)."
        elif sheet in fitting:
            unused[sheet.table] = "Its first rows name none of these pictures."
    return Tables(in_use, unused)


def _has_vague_names(sheet: Sheet, reading: Reading) -> bool:
    roles = columns.of_sheet(sheet, reading)
    return any(columns.is_vague(roles[role]) for role in ("domain", "label") if role in roles)


def _only_numbers_folders(files: Files, sheet: Sheet) -> bool:
    """Whether it is a list whose numbers stand for the pictures' folders, which have better names."""
    if [*sheet.roles] != ["image", "label"] or len(sheet.header) != 2:
        return False
    rows = zip(*map(sheet.column, sheet.roles.values()), strict=True)
    pairs = {(label, *re.split(r"[/\\]", path)[-2:-1]) for path, label in rows}
    if not all(len(pair) == 2 and pair[0].isdecimal() for pair in pairs):
        return False
    return all(len({*side}) == len(pairs) > 1 for side in zip(*pairs, strict=True))


def _with_namesakes(chosen: list[Sheet], sheets: list[Sheet], unreadable: dict[str, LabError]) -> list[Sheet]:
    """Tables of one name are one for each site or split, so a faulty one among them is not passed over."""
    names, taken = {sheet.name for sheet in chosen}, {sheet.table for sheet in chosen}
    for table, error in unreadable.items():
        if posixpath.basename(table) in names and table not in taken:
            raise LabError(f"{error} It lies in {posixpath.dirname(table) or 'the top folder'}.")
    return [one for one in sheets if one in chosen or (one.name in names and one.table not in taken)]


def _is_about_pictures(files: Files, sheet: Sheet, is_tidy: bool) -> bool:
    """Whether the sheet holds pictures, or its first rows name one."""
    heading = columns.of_sheet(sheet, files.reading).get("image")
    # A table of patients or days has numbers too, which pictures called 1.png and 2.png would match.
    is_sure = heading is not None and not (is_tidy and columns.is_vague(heading))
    with suppress(LabError):
        places = [sheet.header.index(heading)] if heading else range(min(len(sheet.header), 30))
        cells = [row[place] for row in sheet.top for place in places]
        names = {cell for cell in cells if 0 < len(cell) < 500 and (is_sure or not cell.isdecimal())}
        # A public data set's labels often come whole, beside a few of its pictures.
        later = sheet.column(heading) if sheet.is_export and heading else ()
        return (
            bool(sheet.holders)
            or any(files.matches(sheet.table, name) for name in names)
            or any(map(files.has_name, later))
        )
    return is_sure


def notes_on_the_rest(files: Files, decided: Tables, used: Collection[str]) -> Iterator[str]:
    """Names whatever looks like labels and is not used, and counts the files of kinds that are not read."""
    rest = {*files.tree.names} - {*files.tree.pictures, *used}
    by_reason, others = defaultdict(list), Counter[str]()
    for place, name in enumerate(sorted(rest, key=lambda name: (name.count("/"), name))):
        suffix = readers.suffix_of(name)
        if reason := decided.unused.get(name):
            by_reason[reason].append(name)
        elif suffix not in RECORDS and not LABELS.match(posixpath.basename(name)):
            others[suffix or "no extension"] += suffix not in PAPERWORK and not name.endswith(DICOM_INDEX)
        elif name not in decided.unused and (reason := _why_unread(files, name, place < readers.MAX_TABLES)):
            by_reason[reason].append(name)
    for reason, (first, *more) in [*by_reason.items()][:MOST_NAMED]:
        names = listing([first, *more] if len(more) < 3 else [first, counted(len(more), "such file")])
        yield f"Not used: {names}. {reason}"
    if kinds := [f"{count:,} × {suffix}" for suffix, count in (+others).most_common(5)]:
        yield f"Files of other kinds were not read: {listing(kinds)}."


def _mentions_pictures(files: Files, name: str) -> bool:
    start = files.tree.start_of(name, 2**16).replace(b"\0", b"").decode(errors="ignore")
    words = (re.sub(r".*/[0-9a-f]{8}-", "", word) for word in re.findall(r"[^\s\"'<>,;|]{3,300}", start))
    return any(is_picture(word) and files.has_name(word) for word in words)


def _why_unread(files: Files, name: str, may_open: bool) -> str:
    stem = posixpath.splitext(posixpath.basename(name))[0]
    cure = "Export them as one table with the columns file and class, or as COCO."
    if files.has_name(stem):
        return f"A file of labels for each picture, as of YOLO or Pascal VOC, is not read. {cure}"
    is_likely = LABELS.search(stem) or (may_open and _mentions_pictures(files, name))
    if is_likely and not stem.lower().startswith("readme"):
        return f"It may hold labels, but not in a form that ties each picture to a class here. {cure}"
    return ""
