"""A folder or a zip as named files. Names use `/`. Nothing is ever unpacked or written."""

import os
import posixpath
import re
import unicodedata
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from ...errors import LabError, Unusable
from ..limits import MAX_FILES, MAX_IMAGE_BYTES

# Clutter is hidden files, and what macOS, Windows, Office and network disks leave behind.
_CLUTTER = re.compile(
    r"(^|/)(\.|~\$|(__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir|@__thumb|#recycle)(/|$))"
)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


def folded(name: str) -> str:
    """The name without differences of case or Unicode form, as Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold()


class Tree(ABC):
    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of all files but the clutter, sorted."""

    @abstractmethod
    def find(self, path: str) -> str | None:
        """The name of the file that a table means by `path`, if it is there and may be read."""

    @abstractmethod
    def stamp(self, name: str) -> tuple[int, int]:
        """The size, and a number that changes with the content."""

    @abstractmethod
    def _open(self, name: str) -> IO[bytes]: ...

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with self._open(name) as file:
                yield file
        except (LabError, MemoryError):
            raise
        except Exception as error:  # Each decompressor and each table reader raises errors of its own.
            reason = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise LabError(f"Cannot read {posixpath.basename(name)}: {reason}.") from None

    def read(self, name: str, limit: int = MAX_IMAGE_BYTES) -> bytes:
        with self.open(name) as file:
            if (size := self.stamp(name)[0]) > limit:
                raise LabError(
                    f"{posixpath.basename(name)} is larger than the limit of {limit // 10**6:,} MB."
                )
            return file.read(size)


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
        names: list[str] = []
        for name in self._walk("", {os.path.realpath(self.root)}):
            names.append(name)
            if len(names) > MAX_FILES:
                raise LabError(f"The folder holds over {MAX_FILES:,} files. Choose the one with your images.")
        return sorted(names)

    def _walk(self, prefix: str, ancestors: set[str]) -> Iterator[str]:
        try:
            with os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    if _CLUTTER.search(entry.name):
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


class Zip(Tree):
    def __init__(self, archive: zipfile.ZipFile):
        self._archive = archive
        self._members: dict[str, zipfile.ZipInfo] = {}
        for member in archive.infolist():
            if member.flag_bits & _ENCRYPTED_FLAG:
                raise Unusable("The zip is locked with a password. Unpack it, and use the folder.")
            name = self._name(member)
            if not member.filename.endswith(("/", "\\")) and not _CLUTTER.search(name):
                self._members[name] = member

    def _name(self, member: zipfile.ZipInfo) -> str:
        # macOS and Linux write UTF-8 without flagging it, and zipfile then reads it as code page 437.
        raw = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
        name = raw.replace(b"\\", b"/").decode("utf-8", "backslashreplace")
        if "\\" in name:
            self.notes = (
                "Some names in the zip are not UTF-8, so they show as codes such as \\xe9. "
                "To see them as written, unpack the zip and use the folder.",
            )
        # A leading ".." is dropped, or it would count as a hidden file. Members are never written to disk, so
        # such a name can do no harm.
        name = posixpath.normpath(f"/{name}").lstrip("/")
        return member.filename if name == member.filename else name

    @cached_property
    def names(self) -> list[str]:
        return sorted(self._members)

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in self._members}

    def find(self, path: str) -> str | None:
        return path if path in self._members else self._by_folded_name.get(folded(path))

    def stamp(self, name: str) -> tuple[int, int]:
        return self._members[name].file_size, self._members[name].CRC

    def _open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._members[name])


def _stays_inside(path: str) -> bool:
    return not path.startswith("/") and ":" not in path.split("/")[0] and ".." not in path.split("/")


@contextmanager
def open_tree(path: Path, *, confined: bool) -> Iterator[Tree]:
    if path.is_dir():
        yield Folder(path, confined=confined)
    elif path.suffix.lower() != ".zip":
        yield Folder(path.parent, confined=confined, only=path.name)
    else:
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise Unusable(f"{path.name} is not a zip, or it is damaged or only partly copied.") from None
        except OSError as error:
            raise LabError(f"Cannot read {path.name}: {error.strerror}.") from None
        with archive:
            yield Zip(archive)
