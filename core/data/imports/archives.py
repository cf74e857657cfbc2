"""A zip or a tar as named files. No member is ever written to disk under its name."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from ...errors import LabError, Unusable, cannot_write, is_disk_full
from ...hosting import Limits
from ...paths import home
from ...words import listing, one_line
from .. import holds
from ..limits import MAX_FILES, check_size
from .named_files import CLUTTER, Tree, folded
from .source import ENCODINGS

_ENCRYPTED_FLAG, _DEFLATE64 = 0x1, 9
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip, b"BZh": bz2, b"\xfd7z": lzma}
_PIECE_BYTES = 2**19

Member = TypeVar("Member")


class Archive(Tree, Generic[Member]):
    """`listed` takes a codec, and gives the members by their names as that codec decodes them."""

    def __init__(self, listed: Callable[[str], dict[str, Member]], encoding: str | None):
        try:
            members = listed(self.codec)
        except UnicodeDecodeError as error:
            # Code page 437 is a zip's own default, and keeps every byte.
            self.codec = ENCODINGS[encoding].of_names if encoding else "cp437"
            try:
                members = listed(self.codec)
            except UnicodeDecodeError:
                raise LabError(_garbled(error.object)) from None
            if not encoding and any(self._is_guessed(member) for member in members.values()):
                self.garbled = _garbled(error.object)
                self.notes = (self.garbled,)
        self._members: dict[str, Member] = {}
        for given, member in members.items():
            # In some encodings a backslash is half of a letter, so it parts folders only if no / does.
            text = given if self.garbled and "/" in given else given.replace("\\", "/")
            if not text.endswith("/") and not CLUTTER.search(name := _tidy(text)):
                self._members[name] = member

    def _is_guessed(self, _member: Member) -> bool:
        """Whether the member's name may be wrong, because its encoding is unknown."""
        return True

    @cached_property
    def names(self) -> list[str]:
        return sorted(self._members)

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in self._members}

    def find(self, path: str) -> str | None:
        return path if path in self._members else self._by_folded_name.get(folded(path))


def _tidy(name: str) -> str:
    """A leading ".." is dropped, or the member would count as a hidden file."""
    return posixpath.normpath(f"/{name}").lstrip("/")


def _garbled(name: bytes) -> str:
    part = next(part for part in name.split(b"/") if not part.isascii())[:60]
    readings = []
    for key, encoding in ENCODINGS.items():
        with suppress(UnicodeDecodeError):
            readings.append(f"“{one_line(part.decode(encoding.of_names))}” as {key}")
    return (
        "Some names in the archive are not UTF-8, but in an encoding of Windows such as Shift-JIS or GBK. "
        f"One reads {listing(readings, 'or')}. Choose the encoding that is right (--encoding), or unpack the "
        "archive on the computer that made it and use the folder."
    )


class Zip(Archive[zipfile.ZipInfo]):
    def __init__(self, path: Path, encoding: str | None, closing: ExitStack):
        def listed(codec: str) -> dict[str, zipfile.ZipInfo]:
            self._archive = closing.enter_context(zipfile.ZipFile(path, metadata_encoding=codec))
            return {member.filename: member for member in self._archive.infolist()}

        try:
            super().__init__(listed, encoding)
        except LabError:
            raise
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise Unusable(f"{path.name} is not a zip, or it is damaged or only partly copied.") from None
        if any(member.flag_bits & _ENCRYPTED_FLAG for member in self._members.values()):
            raise Unusable("The zip is locked with a password. Unpack it, and use the folder.")
        odd = [member for member in self._members.values() if member.compress_type not in _METHODS]
        if odd and 2 * len(odd) >= len(self._members):
            raise Unusable(self._cannot_unpack(odd[0]))

    def _is_guessed(self, member: zipfile.ZipInfo) -> bool:
        """From Python 3.12, zipfile prefers the Unicode name that 7-Zip and WinRAR add."""
        return not member.filename.isascii() and member.filename == member.orig_filename

    @staticmethod
    def _cannot_unpack(member: zipfile.ZipInfo) -> str:
        method = (
            "Deflate64, which Windows uses for large folders"
            if member.compress_type == _DEFLATE64
            else f"an unusual method of compression (number {member.compress_type})"
        )
        return (
            f"The zip is packed with {method}, and SDA Lab cannot unpack that. Unpack it and use the folder, "
            "or pack it again as a tar, or with 7-Zip’s method Deflate."
        )

    def stamp(self, name: str) -> tuple[int, int]:
        return self._members[name].file_size, self._members[name].CRC

    def _open(self, name: str) -> IO[bytes]:
        if self._members[name].compress_type not in _METHODS:
            raise LabError(self._cannot_unpack(self._members[name]))
        return self._archive.open(self._members[name])


class _Headers(io.BufferedReader):
    def read(self, size: int | None = -1, /) -> bytes:
        # tarfile reads a long name into memory whole, whatever size its header claims.
        if size and size > _PIECE_BYTES:
            raise tarfile.ReadError
        return super().read(size)


class Tar(Archive[tarfile.TarInfo]):
    """Its size is checked as it is unpacked, so that one beyond the limits is refused early."""

    def __init__(self, path: Path, encoding: str | None, closing: ExitStack, limits: Limits | None):
        self._path, self._limits = path, limits
        with path.open("rb") as file:
            packing = _PACKINGS.get(file.read(3))
        try:
            if packing:  # A packed tar can be read only from its start, so it is unpacked once.
                self._path = closing.enter_context(holds.scratch_folder()) / "unpacked.tar"
                with packing.open(path) as packed, self._path.open("wb") as plain:
                    for piece in iter(partial(packed.read, _PIECE_BYTES), b""):
                        check_size(0, plain.tell(), limits)
                        plain.write(piece)
            super().__init__(self._listed, encoding)
        except (tarfile.TarError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and is_disk_full(error):
                raise cannot_write(home(), error) from None
            raise Unusable(f"{path.name} is not a tar, or it is damaged or only partly copied.") from None

    def _listed(self, codec: str) -> dict[str, tarfile.TarInfo]:
        files, links, size = {}, {}, 0
        with (
            _Headers(io.FileIO(self._path)) as file,
            tarfile.open(None, "r:", file, encoding=codec, errors="strict") as archive,
        ):
            for count, member in enumerate(archive):
                if count > MAX_FILES:
                    raise Unusable(f"The archive holds over {MAX_FILES:,} files. Pack only your pictures.")
                check_size(0, size := size + member.size, self._limits)
                name = _tidy(member.name)
                if member.isreg():
                    files[name] = member
                elif member.islnk() or member.issym():
                    start = posixpath.dirname(name) if member.issym() else ""
                    links[name] = _tidy(posixpath.join(start, member.linkname)), member
            # tarfile stops without a word at a header that is cut short. A whole tar ends in zeros.
            file.seek(archive.offset)
            if len(end := file.read(_PIECE_BYTES)) < tarfile.BLOCKSIZE or end.strip(b"\0"):
                raise tarfile.ReadError
        return files | {name: files.get(target, link) for name, (target, link) in links.items()}

    def stamp(self, name: str) -> tuple[int, int]:
        return self._members[name].size, int(self._members[name].mtime)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if not (member := self._members[name]).isreg():
            raise LabError("It is a link to a file that is not in the archive.")
        # Each reader opens the tar anew, so that threads do not share a place in it.
        with tarfile.open(self._path, "r:") as archive:
            yield archive.extractfile(member) or io.BytesIO()
