"""How a user's files are to be read, and what reading them gives."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import field_validator

from ...errors import LabError
from ...value import Value
from ...words import one_line
from ..limits import check_size

USE_FOLDERS = "none"
ROLES = ("image", "domain", "label", "group")

# A Fetch gives one file's bytes, or raises a LabError that says why it cannot.
Fetch = Callable[[], bytes]
# A Progress is called with what is being done, and the share of it that is done.
Progress = Callable[[str, float], None]


class Reading(Value):
    """The user's choices of how to read their files. Whatever is None is worked out from the files."""

    layout: str = "domain/class"
    table: str | None = None
    image_column: str | None = None
    domain_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None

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

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns that the user chose, by role."""
        return {role: name for role in ROLES if (name := getattr(self, f"{role}_column"))}


@dataclass
class Listing:
    """The images that were found, before any is decoded. `fetch` takes their indices, in rising order."""

    fetch: Callable[[Sequence[int]], Iterator[Fetch]]
    files: list[str] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    # Each pair is a file and the reason why it was skipped.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_embedded: bool = False  # Embedded images lie inside a table, so `files` then holds only names to show.
    embedded_bytes: int = 0

    def add(self, file: str, domain: str, label: str, group: str = "") -> bool:
        """Adds an image and gives True, or records it as skipped and gives False."""
        domain, label, group = (sys.intern(one_line(name).strip()) for name in (domain, label, group))
        if not (domain and label):
            self.skipped.append((file, f"It has no {'label' if domain else 'domain'}."))
            return False
        self.files.append(file)
        self.domains.append(domain)
        self.labels.append(label)
        self.groups.append(group)
        check_size(len(self.files))
        return True
