"""Predictions on a page: their table and its downloads."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from ...core.models.label_tables import FORMATS, Counts, Rows
from ...core.models.predictions import Prediction
from ...core.words import counted
from . import ui

LISTED_SKIPS = 1000


def downloads(content: Callable[[], tuple[Rows, Counts]]) -> None:
    for suffix, kind in FORMATS.items():
        write = partial(lambda kind: kind.write(*content()), kind)
        ui.download(
            f"Labels as {kind.title}",
            write,
            f"labels{suffix}",
            type="primary" if suffix == ".xlsx" else "secondary",
        )


def table(predictions: Sequence[Prediction]) -> None:
    files, labels, confidences, remarks = zip(*predictions, strict=True)
    st.dataframe(
        {"File": files, "Label": labels, "Confidence": confidences, "Remark": remarks},
        column_config={
            "Confidence": st.column_config.ProgressColumn(
                format="percent", min_value=0, max_value=1, color="blue"
            )
        },
    )


def skipped(files: Sequence[tuple[str, str]]) -> None:
    if files:
        with st.expander(f"{counted(len(files), 'file')} could not be read", icon=":material/warning:"):
            st.text("\n".join(f"{file}: {reason}" for file, reason in files[:LISTED_SKIPS]))
