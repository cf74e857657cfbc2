"""A folder, an archive or a single file as named files."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from ...errors import LabError
from ...hosting import Limits
from ..limits import MAX_FILES, check_size
from .archives import Tar, Zip
from .named_files import CLUTTER, Tree, folded
from .source import TAR_SUFFIXES


class Folder(Tree):
    """A folder on disk. If it is `confined`, a table in it can name nothing outside it.

    If `only` names a file, no other file is listed.
    """

    def __init__(self, root: Path, *, confined: bool, only: str | None = None):
        self.root, self.confined, self.only = root, confined, only
        self._children: dict[str, dict[str, str]] = {}

    @cached_property
    def names(self) -> list[str]:
        if self.only:
            return [self.only]
        names = [*islice(self._walk("", {os.path.realpath(self.root)}), MAX_FILES + 1)]
        if len(names) > MAX_FILES:
            raise LabError(f"The folder holds over {MAX_FILES:,} files. Choose the one with your pictures.")
        return sorted(names)

    @cached_property
    def pictures_within_reach(self) -> list[str]:
        return Folder(self.root, confined=self.confined).pictures if self.only else self.pictures

    def _walk(self, prefix: str, ancestors: set[str]) -> Iterator[str]:
        try:
            with os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    if CLUTTER.search(entry.name):
                        continue
                    if not entry.is_dir():
                        # A broken link is listed too, so that it is reported as skipped.
                        if entry.is_file() or not Path(entry).exists():
                            yield prefix + entry.name
                    elif (real := os.path.realpath(entry)) not in ancestors:
                        # A symbolic link may lead in a circle.
                        yield from self._walk(f"{prefix}{entry.name}/", ancestors | {real})
        except OSError as error:
            self.notes += (f"The folder {self.root / prefix} was left out: {error.strerror}.",)

    def find(self, path: str) -> str | None:
        # This check comes before any look at the disk, because on Windows //host/share contacts that host.
        if self.confined and not _stays_inside(path):
            return None
        with suppress(OSError, ValueError):
            name = path if (self.root / path).is_file() else self._in_any_case(path)
            return name if (self.root / name).is_file() else None
        return None

    def _in_any_case(self, path: str) -> str:
        found = "/" if path.startswith("/") else ""
        for part in filter(None, path.split("/")):
            if found not in self._children:
                self._children[found] = {folded(one.name): one.name for one in (self.root / found).iterdir()}
            found = posixpath.join(found, self._children[found].get(folded(part), part))
        return found

    def stamp(self, name: str) -> tuple[int, int]:
        try:
            status = (self.root / name).stat()
        except OSError:
            return 0, 0  # Reading the file will report what is wrong with it.
        return status.st_size, status.st_mtime_ns

    def _open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")


def _stays_inside(path: str) -> bool:
    return not path.startswith("/") and ":" not in path.split("/")[0] and ".." not in path.split("/")


@contextmanager
def open_tree(
    path: Path, *, confined: bool, encoding: str | None = None, limits: Limits | None = None
) -> Iterator[Tree]:
    """`encoding` is that of an archive's names. `limits` are those on a visitor's upload."""
    tree: Tree
    with ExitStack() as closing:
        try:
            if path.is_dir():
                tree = Folder(path, confined=confined)
            elif path.name.lower().endswith(".zip"):
                tree = Zip(path, encoding, closing)
            elif path.name.lower().endswith(TAR_SUFFIXES):
                tree = Tar(path, encoding, closing, limits)
            else:
                tree = Folder(path.parent, confined=confined, only=path.name)
        except OSError as error:
            raise LabError(f"Cannot read {path.name}: {error.strerror}.") from None
        if limits:
            check_size(0, tree.unpacked_bytes, limits)
        yield tree
