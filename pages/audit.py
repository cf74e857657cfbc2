"""Could a model cheat on these pictures?"""

from contextlib import nullcontext

import numpy as np
import streamlit as st

from ..core.audit.result import Audit, Finding
from ..core.charts import grids
from ..core.data.images import Dataset
from ..core.data.imports import library
from ..core.errors import LabError
from .parts import chart, datasets, gallery, link, loose_pictures, navigation, uploads
from .parts.text import plain

FIELDS = {"data": datasets.FIELD}


def render() -> None:
    st.title("Is it cheating?")
    st.markdown(
        "A model takes the easiest way to the class: the site, a border, the background, a mark in a "
        "corner. This looks for such shortcuts in labelled pictures, and shows the pictures that make the "
        "case."
    )
    link.adopt("audit", FIELDS)
    left, right = st.columns(2, gap="large")
    with left:
        data = datasets.pick()
        st.page_link(
            navigation.page("data"),
            label="Add your own labelled pictures",
            icon=":material/add_photo_alternate:",
        )
    link.publish("audit", FIELDS)
    dataset = datasets.opened_or_stop(data)
    file = dataset.imported and right.file_uploader(
        "If you have a model’s answers: a table with the columns “file” and “prediction”",
        max_upload_size=uploads.megabytes(200),
    )
    table = loose_pictures.Source((file,)) if file else None
    asked = (dataset.fingerprint, table and table.key)
    if left.button("Look for shortcuts", type="primary", icon=":material/search:", width="stretch"):
        try:
            st.session_state["audited"] = (asked, _audit(data, dataset, table))
        except LabError as error:
            st.error(plain(str(error)))
    answered, found = st.session_state.get("audited", (None, None))
    if answered == asked:
        _show(found)
    else:
        datasets.show_samples(dataset)


def _audit(data: str, dataset: Dataset, table: loose_pictures.Source | None) -> Audit:
    with st.spinner("Looking…"), table.on_disk() if table else nullcontext() as path:
        from ..core.audit.auditor import audit  # Torch loads only for those who ask.

        return audit(dataset, library.get(data), path)


def _show(found: Audit) -> None:
    (st.warning if found.shortcut else st.info)(
        plain(found.verdict), icon=":material/warning:" if found.shortcut else None
    )
    for place, finding in enumerate(found.findings):
        _finding(finding, place)
    if found.groups:
        st.header("Accuracy by site and class", anchor=False)
        _groups(found)
        st.caption(
            f"These are the answers of {found.groups_of}. Each cell also says how many pictures it holds."
        )


def _finding(finding: Finding, place: int) -> None:
    with st.container(border=True):
        st.markdown((":red-badge[Shortcut] " if finding.shortcut else "") + plain(finding.sentence))
        rows = [
            gallery.Row(title, [*map(gallery.Tile, images.pixels())])
            for title, images in finding.pictures.items()
        ]
        if rows:
            gallery.show(rows, key=f"finding_{place}", columns=10)
        if finding.advice:
            st.markdown(f"**What to do.** {plain(finding.advice)}")


def _groups(found: Audit) -> None:
    cells = {(one.label, one.domain): one for one in found.groups}
    classes, sites = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    rows = [[cells.get((name, site)) for site in sites] for name in classes]
    figure = grids.heatmap(
        np.array([[one.accuracy if one else np.nan for one in row] for row in rows]),
        [[f"{one.accuracy:.0%} of {one.images:,}" if one else "" for one in row] for row in rows],
        rows=("Class", classes),
        columns=("Site", sites),
        top=1,
    )
    chart.show(
        figure, key="groups", description="Accuracy by site and class", height=grids.height(len(classes))
    )
