"""Where the product's own files are, and where users' work is kept."""

import os
from pathlib import Path

import platformdirs

from .errors import LabError

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"


def home(*subfolders: str) -> Path:
    """The folder of runs and caches, or a subfolder of it, made if missing."""
    base = os.environ.get("SDA_LAB_HOME") or platformdirs.user_data_dir("sda-lab", appauthor=False)
    folder = Path(base).expanduser().resolve().joinpath(*subfolders)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(
            f"Cannot keep files in {folder} ({error.strerror}). Set SDA_LAB_HOME to a writable folder."
        ) from None
    return folder
