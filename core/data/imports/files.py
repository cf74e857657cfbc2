"""What every source reads from: the user's files, their choices, and which picture a table means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...errors import LabError
from ...words import listing
from . import levels, masks
from .named_files import Tree, folded
from .source import RULES_VERSION, Reading


@dataclass
class Files:
    tree: Tree
    reading: Reading = field(default_factory=Reading)
    # The data set's title names the site, if nothing else does.
    title: str = ""
    # A data set is read by the rules that it was added under, so that it keeps its counts.
    version: int = RULES_VERSION
    _starts: dict[str, str] = field(default_factory=dict)

    @property
    def is_current(self) -> bool:
        return self.version == RULES_VERSION

    def choice(self, advice: str, otherwise: str) -> str:
        """Only a data set, which has a title, can be read another way. A new site or answers cannot."""
        return advice if self.title else otherwise

    @cached_property
    def masks(self) -> set[str]:
        return masks.among(self.tree) if self.is_current else set()

    @cached_property
    def pictures(self) -> list[str]:
        return [name for name in self.tree.pictures if name not in self.masks]

    @cached_property
    def folders(self) -> levels.Folders:
        return levels.Folders(self.pictures, self.without_halves)

    def without_halves(self, paths: Collection[str]) -> dict[str, str]:
        return levels.without_halves(paths) if self.is_current else {path: path for path in paths}

    def has_name(self, path: str) -> bool:
        """Whether some picture has that file name, in whichever folder. It is quicker than `matches`."""
        return _parts(folded(path))[-1] in self._by_name

    def matches(self, table: str, path: str) -> list[str]:
        """The file at that path or else the pictures whose names end in it, with or without an extension."""
        exact = next(filter(None, map(self.tree.find, _meanings(posixpath.dirname(table), path))), None)
        if exact or self.version == 1:
            return [exact] if exact else []
        *folders, name = [part for part in _parts(folded(path)) if part != "."] or [""]
        ending = "/".join(["", *(folders[-1:] if _is_absolute([*folders, name]) else folders), ""])
        named = self._by_name.get(name) or (self.is_current and self._by_bare_name.get(_bare(name))) or []
        return [
            picture
            for picture in named
            if picture.startswith(self._start(table))
            and folded(f"/{posixpath.dirname(picture)}/").endswith(ending)
        ]

    def find(self, table: str, number: int, path: str, domain: str) -> str | None:
        """The one picture that row `number` means. If several match equally, the user is asked."""
        names = self.matches(table, path) if path else []
        # Sites and halves often number their files alike, each in a folder of its own.
        for folder in (domain, *re.split(r"[\s_.-]", posixpath.basename(table))) if len(names) > 1 else ():
            names = [name for name in names if folded(folder) in folded(name).split("/")[:-1]] or names
        if len(names) > 1:
            cure = "Write the extensions in the table, or move one kind of file away."
            if len({*map(posixpath.dirname, names)}) > 1:
                write = self.choice("Say which folder is meant (--image-folder), or write", "Write")
                cure = f"{write} the folders in the table."
            raise LabError(
                f"Row {number} of {posixpath.basename(table)} names “{path}”, and {len(names):,} files match "
                f"it, such as {listing(names[:2])}. Which is meant? {cure}"
            )
        return names[0] if names else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._index(str)

    @cached_property
    def _by_bare_name(self) -> dict[str, list[str]]:
        return self._index(_bare)

    def _index(self, spelling: Callable[[str], str]) -> dict[str, list[str]]:
        folder = folded(self.reading.image_folder or "").replace("\\", "/").strip("/")
        index = defaultdict(list)
        for picture in self.tree.pictures_within_reach:
            if (f"/{folder}/" in folded(f"/{picture}")) if folder else picture not in self.masks:
                stem = posixpath.splitext(name := folded(posixpath.basename(picture)))[0]
                for key in {*map(spelling, (name, stem, stem.removesuffix(".ome")))}:
                    index[key].append(picture)
        return index

    def _start(self, table: str) -> str:
        """A table that lies above pictures means those, and not their namesakes at another site."""
        if table not in self._starts:
            start = posixpath.join(posixpath.dirname(table), "")
            is_above = any(name.startswith(start) for name in self.tree.pictures_within_reach)
            self._starts[table] = start if is_above else ""
        return self._starts[table]


def _bare(name: str) -> str:
    """A name without the zeros that a spreadsheet drops, or the signs that an upload to a server drops."""
    return re.sub(r"^0+(?=\d)|(?<=\d)[.,]0$|[^\w.-]", "", name.replace(" ", "_"))


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path.strip('"'))  # Windows' "Copy as path" adds quotes.


def _is_absolute(parts: list[str]) -> bool:
    return not parts[0] or parts[0].endswith(":")


def _meanings(folder: str, path: str) -> Iterator[str]:
    """The files that a table may mean by `path`, the likeliest first."""
    parts = _parts(path)
    # Leading folders are dropped one by one, because they may exist only on the computer that made the table.
    # A relative path keeps its last folder, because a bare file name could match the wrong image.
    for dropped in range(len(parts) if _is_absolute(parts) else max(len(parts) - 1, 1)):
        for start in dict.fromkeys([folder, posixpath.dirname(folder)]):
            yield posixpath.normpath(posixpath.join(start, "/".join(parts[dropped:])))
