"""The data sets that a user has added. Each has a folder with its entry, its cache and any upload.

A data set is listed only for its owner, who alone can change it. Others can read it by its id if it is the
host's, or once its owner has shared it.
"""

import hashlib
import io
import re
import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

from filelock import FileLock

from ... import hosting
from ...errors import LabError
from ...paths import home, replacing
from ...value import MAX_FILE_BYTES, Value
from ...words import one_line
from .. import holds, mapped, names, sharing
from ..limits import check_size
from . import quota
from .source import RULES_VERSION, Reading, stem_of

MAX_TITLE = 100
OWN_FILES = "files"


class Entry(Value):
    # An entry of an earlier version is listed by the rules of its time.
    version: Literal[1, 2, 3] = RULES_VERSION
    id: str
    title: str
    # The path is absolute for the user's own files, and relative to this entry's folder for a copy.
    path: str
    reading: Reading = Reading()
    owner: str = hosting.HOST

    @property
    def folder(self) -> Path:
        return home("datasets") / self.id

    @property
    def location(self) -> Path:
        return self.folder / self.path

    @property
    def caches(self) -> list[Path]:
        return [*self.folder.glob("cache-*")]

    @property
    def is_copy(self) -> bool:
        return not Path(self.path).is_absolute()

    @property
    def is_world(self) -> bool:
        """A JSON file may instead hold labels. An upload that is not written yet counts as a world."""
        if not self.path.lower().endswith(".json"):
            return False
        with suppress(OSError), self.location.open("rb") as file:
            return b'"graph"' in file.read(MAX_FILE_BYTES).replace(b"\0", b"")
        return self.is_copy

    @property
    def is_mine(self) -> bool:
        return hosting.may_change(self.owner)

    @property
    def is_open_to_all(self) -> bool:
        return self.owner == hosting.HOST or sharing.is_shared(self.id)

    @property
    def limits(self) -> hosting.Limits | None:
        """A shared server's limits hold for a visitor's data set, whoever opens it."""
        return hosting.limits() if self.owner else None

    def lock(self) -> FileLock:
        return holds.lock(f"data-{self.id}")


class Damaged(Entry):
    """Stands in for an entry whose file cannot be read. Its owner is unknown, so it is the host's."""

    problem: str


def entries(*also: str) -> list[Entry]:
    """The user's own entries, and those with these ids. Damaged ones are among them."""
    found = filter(None, (stored(file.parent.name) for file in home("datasets").glob("*/entry.json")))
    shown = (entry for entry in found if entry.is_mine or (entry.id in also and entry.is_open_to_all))
    return sorted(shown, key=lambda entry: entry.title.casefold())


def stored(entry_id: str) -> Entry | None:
    """The entry, even if it is damaged."""
    folder = home("datasets") / entry_id
    if not re.fullmatch(r"[\w-]{1,40}", entry_id):
        return None
    try:
        if (entry := Entry.from_json((folder / "entry.json").read_bytes())).id == entry_id:
            return entry
        cause = "Its entry.json is that of another data set."
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (LabError, OSError) as error:
        cause = str(error) if "newer" in str(error) else "Its entry.json cannot be read."
    hint = next((f", from {one_line(file.name)}" for file in folder.glob(f"{OWN_FILES}/*")), "")
    problem = f"The data set {entry_id} is damaged. {cause} Delete it, and add its files again."
    return Damaged(id=entry_id, title=f"Damaged: {entry_id}{hint}", path=OWN_FILES, problem=problem)


def get(entry_id: str) -> Entry | None:
    """The entry, if it can be used."""
    if isinstance(entry := stored(entry_id), Damaged):
        raise LabError(entry.problem)
    return entry if entry and (entry.is_mine or entry.is_open_to_all) else None


def _check_mine(entry: Entry) -> None:
    if not entry.is_mine:
        raise LabError("This data set is someone else’s. You can use it, but not change it.")


def save(entry: Entry) -> Entry:
    _check_mine(entry)
    if isinstance(entry, Damaged):
        raise LabError(entry.problem)
    with holds.lock("titles"):
        if not stored(entry.id):
            entry = entry.but(title=_free_title(entry.title))
        with replacing(entry.folder / "entry.json") as temporary:
            stored_fields = entry.model_dump_json(indent=2, exclude=None if entry.owner else {"owner"})
            temporary.write_text(stored_fields, encoding="utf-8")
    return entry


def _free_title(base: str) -> str:
    taken = {entry.title for entry in entries()}
    titles = (base, *(f"{base} ({number})" for number in range(2, len(taken) + 3)))
    return next(title for title in titles if title not in taken and not names.is_reserved(title))


def new_entry(title: str, path: str, reading: Reading | None = None) -> Entry:
    """An entry with a new id. Its title is numbered when it is first saved, if another has it by then."""
    title = one_line(title).replace(f"{names.COLORED}:", f"{names.COLORED} ")[: MAX_TITLE - 6].strip()
    entry = Entry(id=f"data-{secrets.token_hex(6)}", title=title or "My pictures", path=path)
    return entry.but(reading=reading or Reading(), owner=hosting.visitor())


def importing(source: object) -> FileLock:
    """Imports of one source take turns, so that the second finds the entry that the first has saved."""
    return holds.lock(f"source-{hashlib.sha256(ascii(source).encode()).hexdigest()[:16]}")


def downloaded(name: str, title: str, path: str, download: Callable[[Path], None]) -> Entry:
    """The entry of a built-in data set. The first time, `download` is given the place for its files."""
    wanted = new_entry(title, path).but(id=name)
    with wanted.lock():
        if not get(name):
            download(wanted.location)
        return get(name) or save(wanted)


def for_path(path: Path, reading: Reading) -> Entry:
    """The entry that reads this path in this way, or else a new one that is not saved yet."""
    hosting.refuse_visitors("read its folders")
    same = [entry for entry in entries() if (entry.path, entry.reading) == (str(path), reading)]
    return same[0] if same else new_entry(path.name if path.is_dir() else stem_of(path), str(path), reading)


def add_upload(
    files: Iterable[tuple[str, IO[bytes]]], prepare: Callable[[Entry], Entry] = lambda entry: entry
) -> Entry:
    """Keeps a copy of one file, or of a folder's files under their relative paths.

    The copy is listed only once `prepare` has had it, so that a kill cannot leave it listed and unprepared.
    """
    named = [(safe_name(name), content) for name, content in files]
    check_size(len(named))
    first = named[0][0]
    is_single = len(named) == 1
    title = stem_of(first) if is_single else first.parts[0] if len(first.parts) > 1 else ""
    entry = new_entry(title, f"{OWN_FILES}/{first.as_posix()}" if is_single else OWN_FILES)
    if limits := hosting.visitors_limits():
        size = sum(content.seek(0, io.SEEK_END) - content.seek(0) for _, content in named)
        kept = sum(other.is_world == entry.is_world for other in entries())
        quota.check_upload(limits, size, kept, is_world=entry.is_world)
    try:
        with holds.holding(entry.id):
            for name, content in named:
                with replacing(entry.folder / OWN_FILES / name) as temporary, temporary.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
            return save(prepare(entry))
    except BaseException:
        delete(entry)
        raise


def safe_name(name: str) -> Path:
    parts = [part.replace(":", "_").replace("\0", "") for part in re.split(r"[/\\]", name)]
    return Path(*[part for part in parts if part.strip(". ")] or ["upload"])


def rename(entry: Entry, title: str) -> Entry:
    title = one_line(title).strip()
    if not 0 < len(title) <= MAX_TITLE:
        raise LabError(f"A name needs from 1 to {MAX_TITLE} characters.")
    if names.is_reserved(title) and title != entry.id:
        raise LabError(f"“{title}” is the name of a benchmark, and would open that. Choose another name.")
    if any(title in (other.title, other.id) and other.id != entry.id for other in entries()):
        raise LabError(f"Another data set is already called “{title}”.")
    return save(entry.but(title=title))


def share(entry: Entry, is_on: bool) -> None:
    _check_mine(entry)
    sharing.set_shared(entry.id, is_on)


def read_anew(entry: Entry, reading: Reading) -> Entry:
    return save(entry.but(version=RULES_VERSION, reading=reading))


def delete(entry: Entry) -> None:
    """Deletes what SDA Lab made or copied for this entry. The user's own files stay."""
    _check_mine(entry)
    with entry.lock():
        (entry.folder / "entry.json").unlink(missing_ok=True)
        mapped.remove(entry.folder)
    sharing.set_shared(entry.id, False)


def abandoned() -> list[Path]:
    """The folders that have no entry, and that no import is still filling."""
    # An import saves its entry before it releases its hold, so the entry is looked for again afterwards.
    return [
        folder
        for folder in home("datasets").glob("data-*")
        if not (stored(folder.name) or holds.is_held(folder.name) or stored(folder.name))
    ]


def sweep() -> None:
    """Deletes the pixels that were in use when their cache was deleted, and those of an unfinished cache."""
    mapped.sweep("datasets/*/cache-*", "about.json", lambda folder: holds.lock(f"data-{folder.parent.name}"))
