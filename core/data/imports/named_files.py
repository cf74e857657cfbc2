"""What a folder and an archive have in common: files with names, which use `/`."""

import posixpath
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property, partial
from typing import IO

from ...errors import LabError
from ..decode import has_image_suffix
from ..formats.dicom import DICOM_HEADER_BYTES, is_dicom
from ..limits import MAX_IMAGE_BYTES
from .rows import Fetch, Row

# Clutter is hidden files, and what macOS, Windows, Office and network disks leave behind.
CLUTTER = re.compile(
    r"(^|/)(\.|~\$|(__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir|@__thumb|#recycle)(/|$))"
)
# These formats cannot be read, but they are pictures, so the user is told that they were left out.
OTHER_FORMATS = (".jxl", ".jp2", ".svs", ".ndpi", ".cr2", ".nef", ".dng")
DICOM_INDEX = "DICOMDIR"


def folded(name: str) -> str:
    """The name without differences of case or Unicode form, as Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold()


def is_picture(name: str) -> bool:
    return has_image_suffix(name) or name.lower().endswith(OTHER_FORMATS)


class Tree(ABC):
    notes: tuple[str, ...] = ()
    # If some names are in an unknown encoding, this says so, and what to do.
    garbled = ""
    # The names were decoded with this.
    codec = "utf-8"
    # If the user gave the path of one file, this is its name.
    only: str | None = None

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
    def _open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    @cached_property
    def pictures(self) -> list[str]:
        return [name for name in self.names if is_picture(name) or self._is_bare_dicom(name)]

    @property
    def pictures_within_reach(self) -> list[str]:
        """The pictures that a table may mean, which need not be listed in `names`."""
        return self.pictures

    def _is_bare_dicom(self, name: str) -> bool:
        """Scanners give their files names such as IM0001 and 1.2.840.7, with no extension."""
        suffix = posixpath.splitext(name)[1][1:]
        is_bare = (not suffix or suffix.isdecimal()) and posixpath.basename(name).upper() != DICOM_INDEX
        return is_bare and is_dicom(self.start_of(name, DICOM_HEADER_BYTES))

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

    def fetch(self, names: Sequence[str]) -> Iterator[Fetch]:
        return (partial(self.read, name) for name in names)

    def row(self, name: str, *site_class_and_group: str) -> Row:
        return Row(name, self.fetch, name, *site_class_and_group)

    @property
    def unpacked_bytes(self) -> int:
        return sum(self.stamp(name)[0] for name in self.names)

    def start_of(self, name: str, size: int) -> bytes:
        """The first bytes of a file, or none if it cannot be read."""
        with suppress(LabError), self.open(name) as file:
            return file.read(size)
        return b""

    def read(self, name: str, limit: int = MAX_IMAGE_BYTES) -> bytes:
        with self.open(name) as file:
            if (size := self.stamp(name)[0]) > limit:
                raise LabError(
                    f"{posixpath.basename(name)} is larger than the limit of {limit // 10**6:,} MB."
                )
            return file.read(size)
