"""Where the product's own files are, and where users' work is kept."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from .errors import DISK_FULL, LabError, cannot_write, is_disk_full

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"


def home(*subfolders: str) -> Path:
    """The folder of runs and caches, or a subfolder of it, made if missing."""
    base = os.environ.get("SDA_LAB_HOME") or platformdirs.user_data_dir("sda-lab", appauthor=False)
    folder = Path(base).expanduser().resolve().joinpath(*subfolders)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        if is_disk_full(error):
            raise LabError(DISK_FULL) from None
        raise LabError(
            f"Cannot keep files in {folder} ({error.strerror}). Set SDA_LAB_HOME to a writable folder."
        ) from None
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which then takes the place of `path`: a reader never sees half a file."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
