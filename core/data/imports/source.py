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

# Gives one file's bytes, or raises a LabError that says why not.
Fetch = Callable[[], bytes]
# Told what is being done, and the share of it that is done.
Progress = Callable[[str, float], None]


class Reading(Value):
    """What is left empty is found by itself."""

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
        """Those that were chosen, by role."""
        return {role: name for role in ROLES if (name := getattr(self, f"{role}_column"))}


@dataclass
class Listing:
    """The images that were found, before any is decoded. `fetch` takes rising places in these lists."""

    fetch: Callable[[Sequence[int]], Iterator[Fetch]]
    files: list[str] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # file and reason
    notes: list[str] = field(default_factory=list)
    is_embedded: bool = False  # in a table, so that `files` are only names to show
    embedded_bytes: int = 0

    def add(self, file: str, domain: str, label: str, group: str = "") -> bool:
        """False if the image has to be skipped."""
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
