"""What is done to the rows of every source, in the order of `STEPS`."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable

from ...errors import LabError
from ...words import listing as in_words
from ...words import one_line, quoted, such_as
from ..limits import MAX_CLASSES, MAX_DOMAINS, check_size
from . import columns, naming
from .files import Files
from .rows import Listing, Row
from .source import NAMING_ROLES, ROLE_WORDS

# These marks say that a name is missing. “None” and “unknown” are often real classes, and “Na” is sodium.
NO_NAME = re.compile(
    r"NA|na|(?i:#?n/a|<na>|nan|null|#[a-z/0]+[!?]|#nv"
    r"|[ _(]*(no[ _-]?labels?|(un|not[ _-]?)(labell?ed|tagged|annotated|sorted))[ _)]*)"
)
NO_GROUP = {"na", "n/a", "#n/a", "nan", "none", "null", "unknown", "missing", "?", "-"}
# Under a heading such as “group”, fewer names than this are taken for kinds, such as treatments.
FEWEST_GROUPS = 6


def take_parts(listing: Listing, files: Files) -> None:
    for role, part in files.reading.parts.items():
        for row in listing.rows:
            path = row.key if isinstance(row.key, str) else row.path
            setattr(row, role, naming.part_of(path, part, files.reading.part_separator))
        listing.origins[role] = naming.origin(part)
    for role in NAMING_ROLES:
        listing.rename(role, {name: sys.intern(one_line(name).strip()) for name in listing.names(role)})


def merge_padded_numbers(listing: Listing, files: Files) -> None:
    """A spreadsheet turns 02 into 2, in whichever site's table was opened in it."""
    for role, renamed in files.reading.renamings.items():
        spellings = defaultdict(list)
        for name in sorted(listing.names(role), key=lambda name: (len(name), name)):
            if number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", name):
                spellings[number[1]].append(name)
        merged = {
            name: first for first, *others in spellings.values() for name in others if name not in renamed
        }
        listing.rename(role, merged)
        for padded, plain in [*merged.items()][:1]:
            listing.notes.append(
                f"Numbers that differ only in their zeros, such as “{padded}” and “{plain}”, are merged into "
                f"one {ROLE_WORDS[role]}."
            )


def rename(listing: Listing, files: Files) -> None:
    for role, renamings in files.reading.renamings.items():
        present = listing.names(role)
        # Renaming a merged class again also records the name that the merging made, which no file has.
        made = {new for old, new in renamings.items() if old in present}
        if absent := [f"“{old}”" for old, new in renamings.items() if old not in present and new not in made]:
            listing.notes.append(f"There is no {ROLE_WORDS[role]} {in_words(absent, 'or')} to rename.")
        listing.rename(role, renamings)


def clear_missing_names(listing: Listing, files: Files) -> None:
    """A name that the user gave is always kept, and so is the site NA, which may be North America."""
    for role, renamings in files.reading.renamings.items():
        kept = {*renamings.values(), *(["NA", "na", files.title] if role == "domain" else [])}
        if marks := sorted(filter(NO_NAME.fullmatch, listing.names(role) - kept)):
            listing.rename(role, dict.fromkeys(marks, ""))
            word = ROLE_WORDS[role]
            listing.notes.append(
                f"Taken to mean that a picture has no {word}, and not as a {word}: {quoted(marks)}."
            )


def keep_one_row_each(listing: Listing, files: Files) -> None:
    by_file: dict[str, list[Row]] = defaultdict(list)
    for row in listing.rows:
        by_file[row.file].append(row)
    listing.rows, reasons = [], {}
    for file, rows in by_file.items():
        whole = [row for row in rows if row.domain and row.label] or rows[:1]
        listing.rows.append(whole[0])
        for role, what in (("domain", "sites"), ("label", "classes")) if len(whole) > 1 else ():
            if len(names := sorted({getattr(row, role) for row in whole})) > 1 and files.is_current:
                reasons[file] = f"It is given different {what}: {quoted(names)}."
    listing.leave_out(reasons.get(file, "") for file in by_file)
    if torn := [*reasons]:
        listing.notes.append(
            f"Given two or more classes or sites, and left out: {such_as(torn)}. {reasons[torn[0]]}"
        )


def set_nameless_aside(listing: Listing, _files: Files) -> None:
    listing.unlabelled += listing.leave_out("" if row.label else "It has no label." for row in listing.rows)
    listing.leave_out("" if row.domain else "It has no site." for row in listing.rows)


def judge_groups(listing: Listing, _files: Files) -> None:
    """A column that was recognised by its heading must really name groups, such as patients."""
    if not (heading := listing.group_heading):
        return
    listing.rename("group", {name: "" for name in listing.names("group") if name.casefold() in NO_GROUP})
    names = listing.names("group") - {""}
    if not names:
        why = "no name can be read from it"
    elif len({(row.group, row.domain) for row in listing.rows}) == len(names) == len(listing.names("domain")):
        why = "it only repeats the sites"
    elif columns.may_name_kinds(heading) and len(names) < FEWEST_GROUPS:
        why = (
            "its few names may be kinds, such as treatments. If each is one patient or the like, choose it "
            "(--group-column)"
        )
    else:
        return
    listing.rename("group", dict.fromkeys(names, ""))
    listing.group_heading = listing.origins["group"] = ""
    listing.notes.append(f"The column “{heading}” is not used to group the pictures, because {why}.")


def check_limits(listing: Listing, _files: Files) -> None:
    check_size(len(listing.rows))
    for role, limit, what in (("domain", MAX_DOMAINS, "sites"), ("label", MAX_CLASSES, "classes")):
        if len(names := listing.names(role)) > limit:
            raise LabError(
                f"There are {len(names):,} {what}, such as “{min(names)}”, and the limit is {limit:,}. "
                "Check that the right column, level of folders or part of the name gives them."
            )


# Each step comes with the version of the rules that brought it.
STEPS: dict[Callable[[Listing, Files], None], int] = {
    take_parts: 1,
    merge_padded_numbers: 3,
    rename: 1,
    clear_missing_names: 3,
    keep_one_row_each: 1,
    set_nameless_aside: 1,
    judge_groups: 1,
    check_limits: 1,
}
