"""The ways to get pictures in. Each adds an entry, which the page then reads."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import streamlit as st

from ...core import hosting
from ...core.data import catalogue, limits, pacs, uploading
from ...core.data.imports import library
from ...core.data.imports.source import Reading
from ...core.errors import LabError
from ...core.words import counted
from ..parts import datasets
from ..parts.text import plain

LAYOUT = """my-pictures
├─ hospital A      ← site
│  ├─ healthy      ← class
│  │  └─ 001.jpg
│  └─ tumour
└─ hospital B
   ├─ healthy
   └─ tumour"""


def show() -> None:
    # The keys change after each added data set, which empties the form and frees the uploaded bytes.
    added = st.session_state.get("added", 0)
    is_newcomer = not added and st.session_state[datasets.FIELD.key] in catalogue.BENCHMARKS
    with st.expander(
        "Add your own pictures", is_newcomer, icon=":material/add_photo_alternate:", key=f"add_{added}"
    ):
        ways, example = st.columns([3, 2], gap="large")
        with ways:
            offer_ways()
        example.code(LAYOUT, language=None)
        example.caption(
            "A table, an export from a labelling tool, or parts of the files’ names can give the sites and "
            f"classes instead. {_terms()}"
        )


def offer_ways() -> None:
    tabs = {"Upload a zip": _file, "Upload a folder": _folder}
    if not hosting.limits():
        tabs |= {"On this computer": _typed_path, "PACS": _pacs}
    for tab, way in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            way(st.session_state.get("added", 0))


def _terms() -> str:
    if shared := hosting.limits():
        return (
            f"This server takes {counted(shared.max_uploads, 'data set')} from you, each of up to "
            f"{shared.max_images:,} pictures and {shared.max_megabytes:,} MB, and keeps them for "
            f"{shared.keep_days:g} {'day' if shared.keep_days == 1 else 'days'}. Its host can see them."
        )
    return (
        f"Up to {limits.MAX_IMAGES:,} pictures and {limits.MAX_BYTES / 1e9:g} GB. Nothing leaves this "
        "computer."
    )


def _file(added: int) -> None:
    label = "A zip of your pictures, with their labels if those are in a file"
    if file := st.file_uploader(label, key=f"file_{added}"):
        _add(lambda: _upload([(file.name, file)]))


def _folder(added: int) -> None:
    files = st.file_uploader(
        "For a few hundred pictures. A zip is much faster for more.",
        accept_multiple_files="directory",
        key=f"folder_{added}",
    )
    # Files arrive one by one, so only the user knows when all are in.
    if files and st.button(f"Use these {len(files):,} files", type="primary"):
        _add(lambda: _upload((one.name, one) for one in files))


def _typed_path(added: int) -> None:
    with st.form(f"path_{added}", border=False):
        typed = st.text_input("The path of a folder, a zip, or a file of labels")
        st.caption("Your files are read where they are, and never changed.")
        if st.form_submit_button("Read it", type="primary"):
            _add(lambda: _at(_path(typed)))


def _pacs(added: int) -> None:
    st.markdown(
        "A benchmark of photographs, paintings, cartoons and sketches in seven classes (Li, Yang, "
        "Song and Hospedales, 2017). It is downloaded once from Hugging Face."
    )
    if st.button("Get PACS", icon=":material/download:", type="primary", key=f"pacs_{added}"):
        with datasets.progress_bar() as progress:
            _add(lambda: pacs.entry(progress))


def _upload(files: Iterable[tuple[str, IO[bytes]]]) -> library.Entry:
    with datasets.progress_bar() as progress:
        return uploading.accept(files, progress)


def _at(path: Path) -> library.Entry:
    with library.importing(path):
        return library.save(library.for_path(path, Reading()))


def _path(typed: str) -> Path:
    text = typed.strip().strip("\"'")  # Windows' "Copy as path" adds quotes.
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
