"""How a user's files are to be read."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any, Final, NamedTuple

from pydantic import field_validator

from ...errors import LabError
from ...value import Value, omitted_by_default
from ...words import listing, one_line
from ..formats.view import NAMED_SLICES, PROJECTIONS, View

# Raise this when the same files and choices would give other counts.
RULES_VERSION: Final = 3
USE_FOLDERS = "none"
# Chosen as the column of the site or the group, this word says that the table has none.
NO_COLUMN = "none"
ROLES = ("image", "domain", "label", "group")
NAMING_ROLES = ROLES[1:]
ROLE_WORDS = {"image": "picture", "domain": "site", "label": "class", "group": "group"}
# A picture's own folder and the one around that can stand in for a part of its name.
FOLDER_PARTS = ("folder", "outer-folder")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
ARCHIVE_SUFFIXES = (".zip", *TAR_SUFFIXES)

Renamings = tuple[tuple[str, str], ...]
# A Progress is called with what is being done, and the share of it that is done.
Progress = Callable[[str, float], None]


class Encoding(NamedTuple):
    title: str
    # Windows packs a zip's names in one code page, and saves tables in another. Neither file says which.
    of_names: str
    of_tables: str


ENCODINGS = {
    "western": Encoding("Western European", "cp850", "cp1252"),
    "shift-jis": Encoding("Japanese (Shift-JIS)", "cp932", "cp932"),
    "gbk": Encoding("simplified Chinese (GBK)", "gbk", "gbk"),
    "big5": Encoding("traditional Chinese (Big5)", "cp950", "cp950"),
    "korean": Encoding("Korean", "cp949", "cp949"),
    "central-european": Encoding("Central European", "cp852", "cp1250"),
    "cyrillic": Encoding("Cyrillic", "cp866", "cp1251"),
}


def quietly(_doing: str, _share: float) -> None:
    """A Progress that shows nothing."""


def stem_of(path: PurePath) -> str:
    """A file's name without its extension, which may be a double one."""
    return re.sub(r"\.(tar|world)$", "", path.stem, flags=re.IGNORECASE)


class Reading(Value):
    """The user's choices of how to read their files. Whatever is None is worked out from the files."""

    layout: str = "domain/class"
    table: str | None = None
    image_column: str | None = None
    domain_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    # A name without its folder is looked for only in folders of this name.
    image_folder: str | None = omitted_by_default(None)
    encoding: str | None = omitted_by_default(None)
    domain_part: str | None = omitted_by_default(None)
    label_part: str | None = omitted_by_default(None)
    group_part: str | None = omitted_by_default(None)
    part_separator: str | None = omitted_by_default(None)
    rename_domain: Renamings = omitted_by_default(())
    rename_class: Renamings = omitted_by_default(())
    slice: str = omitted_by_default("first")
    bands: tuple[int, ...] = omitted_by_default(())
    bits: int | None = omitted_by_default(None)

    @field_validator("layout")
    @classmethod
    def _check_layout(cls, layout: str) -> str:
        levels = layout.lower().strip("/ ").removesuffix("/image").replace("label", "class").split("/")
        named = sorted(level for level in levels if level != "*")
        if named not in (["class", "domain"], ["class", "domain", "group"]):
            raise LabError(
                f"Cannot read “{layout}” as a layout. Write domain/class or class/domain, with group or * "
                "for any further level of folders, as in domain/class/group."
            )
        return "/".join(levels)

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, given: str | None) -> str | None:
        if (name := given and given.lower().replace("_", "-")) not in (None, *ENCODINGS):
            raise LabError(f"There is no encoding “{given}”. Choose {listing(ENCODINGS, 'or')}.")
        return name

    @field_validator("domain_part", "label_part", "group_part", mode="before")
    @classmethod
    def _check_part(cls, part: Any) -> str | None:
        if part is not None and part not in FOLDER_PARTS and not re.fullmatch("-?[1-9][0-9]?", str(part)):
            raise LabError(
                f"“{part}” is not a part of a name. Give its number, as in 1 for the first or -1 for the "
                f"last, or {listing(FOLDER_PARTS, 'or')}."
            )
        return None if part is None else str(part)

    @field_validator("rename_domain", "rename_class", mode="before")
    @classmethod
    def _read_renamings(cls, given: Any) -> Renamings:
        """Takes a mapping, pairs, or texts such as "tumor=Tumour"."""
        items = given.items() if isinstance(given, Mapping) else given
        renamings = {}
        for item in items if isinstance(items, Iterable) and not isinstance(items, str) else [items]:
            pair = item if isinstance(item, list | tuple) else str(item).split("=", 1)
            if len(names := [one_line(str(name)) for name in pair]) != 2 or not all(names):
                raise LabError(f"Cannot read “{item}” as a new name. Write OLD=NEW, as in tumor=Tumour.")
            renamings[names[0]] = names[1]
        return tuple(sorted(renamings.items()))

    @field_validator("slice", mode="before")
    @classmethod
    def _check_slice(cls, given: Any) -> str:
        words = (*NAMED_SLICES, *PROJECTIONS)
        if (text := str(given).lower()) not in words and not re.fullmatch("[1-9][0-9]{0,5}", text):
            raise LabError(f"“{given}” is not a slice. Choose {', '.join(words)}, or a number from 1.")
        return text

    @field_validator("bands", mode="before")
    @classmethod
    def _read_bands(cls, given: Any) -> tuple[int, ...]:
        text = " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        parts = text.replace(",", " ").split()
        if len(parts) > 3 or not all(re.fullmatch("[1-9][0-9]{0,3}", part) for part in parts):
            raise LabError(
                f"Cannot read “{given}” as bands. Give the numbers for red, green and blue, counted from 1, "
                "as in 4,3,2, or one number for grey."
            )
        return tuple(map(int, parts))

    @field_validator("bits")
    @classmethod
    def _check_bits(cls, bits: int | None) -> int | None:
        if bits is not None and not 8 <= bits <= 32:
            raise LabError(f"The depth must be from 8 to 32 bits, not {bits}.")
        return bits

    @property
    def view(self) -> View:
        return View(self.slice, self.bands, self.bits)

    @property
    def parts(self) -> dict[str, str]:
        """The parts of a file's name that the user chose, by role."""
        return {role: part for role in NAMING_ROLES if (part := getattr(self, f"{role}_part"))}

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns that the user chose, by role."""
        named = {role: name for role in ROLES if (name := getattr(self, f"{role}_column"))}
        return {role: name for role, name in named.items() if (role, name) != ("group", NO_COLUMN)}

    @property
    def renamings(self) -> dict[str, dict[str, str]]:
        return {"domain": dict(self.rename_domain), "label": dict(self.rename_class)}

    @property
    def seeks_groups(self) -> bool:
        """Whether a column such as patient_id gives the groups, because the user has not said what does."""
        return not (self.group_column or self.group_part)
