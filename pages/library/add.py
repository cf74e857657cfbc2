"""The ways to get images in. Each adds an entry, which the page then reads."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from ...core.data import catalogue, limits, pacs
from ...core.data.imports import library
from ...core.data.imports.source import Reading
from ...core.errors import LabError
from ..ui import datasets
from ..ui.text import plain

LAYOUT = """my-images
├─ hospital A      ← domain
│  ├─ healthy      ← class
│  │  └─ 001.jpg
│  └─ tumour
└─ hospital B
   ├─ healthy
   └─ tumour"""


def show() -> None:
    # A new key gives an empty form, and lets go of the uploaded bytes.
    added = st.session_state.get("added", 0)
    is_newcomer = not added and st.session_state[datasets.FIELD.key] in catalogue.BENCHMARKS
    with st.expander(
        "Add your own images", is_newcomer, icon=":material/add_photo_alternate:", key=f"add_{added}"
    ):
        ways, example = st.columns([3, 2], gap="large")
        file_tab, folder_tab, path_tab, pacs_tab = ways.tabs(
            ["Upload a zip", "Upload a folder", "On this computer", "PACS"]
        )
        with file_tab:
            if file := st.file_uploader(
                "A zip of folders or of a table with its images, a Parquet file, or a saved world",
                key=f"file_{added}",
            ):
                _add(lambda: library.add_upload([(file.name, file)]))
        with folder_tab:
            files = st.file_uploader(
                "For a few hundred images. A zip, or “On this computer”, is much faster for more.",
                accept_multiple_files="directory",
                key=f"folder_{added}",
            )
            # Files arrive one by one, so only the user knows when all are in.
            if files and st.button(f"Use these {len(files):,} files", type="primary"):
                _add(lambda: library.add_upload((one.name, one) for one in files))
        with path_tab, st.form(f"path_{added}", border=False):
            typed = st.text_input("The path of a folder, a zip, or a CSV, Excel or Parquet table")
            st.caption("Your files are read where they are, and never changed.")
            if st.form_submit_button("Read it", type="primary"):
                _add(lambda: library.save(library.for_path(_path(typed), Reading())))
        with pacs_tab:
            st.markdown(
                "A benchmark of photographs, paintings, cartoons and sketches in seven classes (Li, Yang, "
                "Song and Hospedales, 2017). It is downloaded once from Hugging Face."
            )
            if st.button("Get PACS", icon=":material/download:", type="primary"):
                with datasets.progress_bar() as progress:
                    _add(lambda: pacs.entry(progress))
        example.code(LAYOUT, language=None)
        example.caption(
            "A table needs the columns path, domain and label, or ones that you choose. "
            f"Up to {limits.MAX_IMAGES:,} images and {limits.MAX_BYTES / 1e9:g} GB. Nothing leaves this "
            "computer."
        )


def _path(typed: str) -> Path:
    text = typed.strip().strip("\"'")  # "Copy as path" adds quotes
    if not (path := catalogue.existing_path(text)):
        raise LabError(f"There is no file or folder at “{text}”." if text else "Type or paste a path first.")
    return path


def _add(make_entry: Callable[[], library.Entry]) -> None:
    try:
        entry = make_entry()
    except LabError as error:
        st.error(plain(str(error)))
        return
    st.session_state.pop("opened_data", None)
    st.session_state.update({datasets.FIELD.key: entry.id, "added": st.session_state.get("added", 0) + 1})
    st.rerun()
