"""A table of figures on a page: its chart, the table itself, and its downloads."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ...core.charts.tables import as_html, figure_of
from ...core.tables import FORMATS, Table
from . import chart, ui
from .component import source as asset
from .text import plain


def show(table: Table, *, key: str, file_name: str, notes: Sequence[str] = ()) -> None:
    st.html(f"<style>{asset('figures_table.css')}</style>{as_html(table)}")
    with ui.row():
        st.caption(plain(table.caption), width="stretch")
        for name, kind in FORMATS.items():
            ui.download(
                kind.title, partial(kind.content, table), f"{file_name}.{kind.suffix}", key=f"{key}_{name}"
            )
    for note in notes:
        st.caption(plain(note))


def say(verdict: str) -> None:
    if verdict:
        st.info("\n\n".join(map(plain, verdict.split("\n\n"))))


def draw(table: Table, *, key: str, across: str, rows_across: bool = False, height: int = 380) -> None:
    figure = figure_of(table.transposed() if rows_across else table, across)
    chart.show(figure, key=key, description=table.verdict or table.measure, height=height)
