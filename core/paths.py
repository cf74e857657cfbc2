"""Where the product's own files are, and where users' work is kept."""

import errno
import os
import re
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from .errors import DISK_FULL, LabError, cannot_write, is_disk_full

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"
REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5)
# A page asks for the home folder dozens of times, and resolving it looks at every folder on the way there.
_resolved = cache(Path.resolve)


def home(*subfolders: str) -> Path:
    """The folder of runs and caches, or a subfolder of it. It is made if it is missing."""
    base = os.environ.get("SDA_LAB_HOME") or platformdirs.user_data_dir("sda-lab", appauthor=False)
    folder = _resolved(Path(base).expanduser().absolute()).joinpath(*subfolders)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def _draft_name() -> str:
    return f".{secrets.token_hex(6)}.part"


def drafts() -> Iterator[Path]:
    """The files in the home folder that are being written, or whose writer was killed."""
    for folder, _, names in os.walk(home()):
        yield from (Path(folder, name) for name in names if re.fullmatch(r"\.[0-9a-f]{12}\.part", name))


def check_home() -> None:
    """Refuses a home folder that cannot be written. A full one passes, since the app can free its space."""
    probe = home() / _draft_name()
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        if not is_disk_full(error):
            raise _unusable(probe.parent, error) from None


def _unusable(folder: Path, error: OSError) -> LabError:
    if is_disk_full(error):
        return LabError(DISK_FULL)
    return LabError(
        f"Cannot keep files in {folder} ({error.strerror}). Set SDA_LAB_HOME to a writable folder."
    )


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turns a failure to write, such as a full disk, into a sentence."""
    try:
        yield
    except OSError as error:
        raise cannot_write(place, error) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which then takes the place of `path`.

    A reader never sees half a file, and a write that fails leaves the old file whole.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with _draft_of(path) as draft:
            yield draft


def write_users_file(path: Path, content: bytes) -> None:
    """Writes to a path that the user named. A write that fails leaves the old file whole."""
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
            return
        if exists := path.exists():
            path.open("ab").close()  # Renaming would replace even a read-only file, so this checks first.
        try:
            with _draft_of(path) as draft, draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Some file systems report a full disk only now.
        except OSError as error:
            # A file in a read-only folder, or one mounted into a container, can be written but not replaced.
            if not (exists and (isinstance(error, PermissionError) or error.errno == errno.EBUSY)):
                raise
            _overwrite(path, content)
    except OSError as error:
        raise LabError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """The draft replaces the file that a symbolic link leads to, and takes its permissions and owner."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(_draft_name())
    try:
        if old := _status(target):
            draft.touch(0o600)  # The old file may be private, so nobody else may read its draft.
        yield draft
        if old:
            _copy_access(old, draft)
        _replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, which is seldom for long."""
    for seconds in REPLACE_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _copy_access(old: os.stat_result, draft: Path) -> None:
    # Only root may give a file away, and some file systems have neither owners nor permissions.
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device or an open descriptor such as /dev/stdout."""
    if not (status := _status(path)):
        return False
    if not stat.S_ISREG(status.st_mode):
        return True
    # A redirected /dev/stdout leads to an ordinary file, which the shell holds open and would lose track of.
    while os.path.realpath(path.parent) != os.path.realpath("/dev/fd"):
        if not path.is_symlink():
            return False
        path = path.parent / path.readlink()
    return True


def _overwrite(path: Path, content: bytes) -> None:
    """The file grows to its new size first, so that a full disk shows before any old byte has changed."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
