"""A data set before any training: pictures, counts, colours and warnings."""

from html import escape

import streamlit as st

from ...core.charts import grids
from ...core.data.inspection import Inspection
from ...core.words import counted
from ..parts import chart, datasets
from ..parts.controls import in_place_of_flags
from ..parts.text import plain

MAX_LINES = 1000
SWATCH = (
    '<div style="width:7rem;text-align:center;overflow-wrap:anywhere">'
    '<div style="height:3rem;border-radius:.4rem;box-shadow:0 0 0 1px #8885;'
    'background:rgb({},{},{})"></div>{}</div>'
)


def show(found: Inspection) -> None:
    dataset = found.dataset
    for warning in found.warnings:
        st.warning(plain(warning))
    if found.skipped:
        _lines(f"Not used: {counted(len(found.skipped), 'file')}", [": ".join(one) for one in found.skipped])
    if found.duplicates:
        _lines("The duplicates", [" = ".join(files) for files in found.duplicates])

    pictures, counts = st.columns([5, 4], gap="large")
    with pictures:
        st.subheader("What does each site look like?", anchor=False)
        datasets.show_samples(dataset)
        if dataset.imported:
            st.caption(f"As training gets them: squeezed to a square of {dataset.side} pixels.")
        _colours(found)
    with counts:
        st.subheader("Does the site give the class away?", anchor=False)
        _counts(found)


def _lines(label: str, lines: list[str]) -> None:
    with st.expander(label, icon=":material/report:"):
        text = in_place_of_flags("\n".join(lines[:MAX_LINES]))
        st.code(text, language=None, wrap_lines=True, height=320 if len(lines) > 10 else "content")
        if len(lines) > MAX_LINES:
            st.caption(f"The first {MAX_LINES:,}.")


def _colours(found: Inspection) -> None:
    dataset = found.dataset
    swatches = (
        SWATCH.format(*(colour * 255).round().astype(int), escape(dataset.domain_title(name)))
        for name, colour in zip(dataset.domain_names, found.mean_rgb, strict=True)
    )
    st.markdown("**Each site’s mean colour**")
    st.html(f'<div style="display:flex;flex-wrap:wrap;gap:.6rem">{"".join(swatches)}</div>')


def _counts(found: Inspection) -> None:
    dataset, counts = found.dataset, found.counts.T
    titles = [dataset.domain_title(name) for name in dataset.domain_names]
    figure = grids.heatmap(
        counts / counts.sum(axis=0),
        [[f"{count:,}" for count in row] for row in counts],
        rows=("Class", dataset.class_names),
        columns=("Site", titles),
    )
    chart.show(
        figure, key="counts", description="Pictures by site and class", height=grids.height(len(counts))
    )
    st.info(plain(found.confounding_verdict))
    st.caption(
        "Stronger colour is a larger share of that site. With no tie between them, each row has one shade."
    )
