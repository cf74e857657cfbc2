"""Choosing pictures that have no labels: an upload or, for the host, a path."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ...core import hosting
from ...core.data import catalogue, holds
from ...core.data.imports import library, quota
from ...core.errors import LabError

FILES, FOLDER, PATH = "Pictures or a zip", "A folder", "On this computer"


@dataclass(frozen=True)
class Source:
    uploads: tuple[UploadedFile, ...] = ()
    path: Path | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return (str(self.path), *(one.file_id for one in self.uploads))

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Uploads are written out only for as long as they are read."""
        if self.path:
            yield self.path
            return
        if limits := hosting.visitors_limits():
            quota.check_upload(limits, sum(one.size for one in self.uploads), 0, is_world=False)
        with holds.scratch_folder() as scratch:
            root = Path(scratch, "uploaded pictures")
            for upload in self.uploads:
                (path := root / library.safe_name(upload.name)).parent.mkdir(parents=True, exist_ok=True)
                if path.exists():
                    raise LabError(
                        f"Two of the files are called “{upload.name}”. Upload their folder or a zip."
                    )
                upload.seek(0)
                with path.open("wb") as copy:
                    shutil.copyfileobj(upload, copy)
            first, *others = root.iterdir()
            yield root if others else first


def ways() -> list[str]:
    return [FILES, FOLDER] if hosting.limits() else [FILES, FOLDER, PATH]


def pick(way: str, key: str) -> Source | None:
    if way == PATH:
        typed = st.text_input("The path of a folder, an archive or a table of pictures", key=f"{key}_path")
        text = typed.strip().strip("\"'")  # Windows' "Copy as path" adds quotes.
        if text and not catalogue.existing_path(text):
            raise LabError(f"There is no file or folder at “{text}”.")
        return Source(path=catalogue.existing_path(text)) if text else None
    files = st.file_uploader(
        "A folder of a few hundred pictures. A zip is much faster for more."
        if way == FOLDER
        else "Pictures, zips of them, or both",
        accept_multiple_files="directory" if way == FOLDER else True,
        key=f"{key}_{way == FOLDER}",
    )
    return Source(tuple(files)) if files else None
