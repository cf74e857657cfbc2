"""Rows of pictures. Small ones enlarge crisply, and captions stay text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import streamlit as st

from ...core.charts.pictures import CRISP_SIDE, data_address
from ...core.data.images import Pixels
from .component import source

# Longer titles go above their pictures.
LONGEST_BESIDE = 36


@dataclass(frozen=True)
class Tile:
    pixels: Pixels  # The shape is (C, H, W).
    caption: str = ""
    marked: bool = False
    hint: str = ""  # The hint appears when the pointer rests on the picture.


@dataclass(frozen=True)
class Row:
    title: str
    tiles: Sequence[Tile]
    note: str = ""


def show(rows: Sequence[Row], *, key: str, columns: int | None = None) -> None:
    columns = columns or max((len(row.tiles) for row in rows), default=1)
    is_stacked = any(len(row.title) > LONGEST_BESIDE for row in rows)
    body = "".join(_row(row, is_stacked) for row in rows)
    with st.container(key=key):
        st.html(
            f"<style>{source('gallery.css')}</style>"
            f'<div class="sda-gallery" style="--columns: {columns}">{body}</div>'
        )


def show_draws(rows: Iterable[tuple[str, Sequence[Pixels]]], *, key: str, columns: int | None = None) -> None:
    """Each row has a title, and an original picture followed by what an augmentation made of it."""
    tiled = [
        Row(title, [Tile(first, "original", marked=True), *map(Tile, draws)])
        for title, (first, *draws) in rows
    ]
    show(tiled, key=key, columns=columns)


def _row(row: Row, is_stacked: bool) -> str:
    tiles = f'<div class="tiles">{"".join(_tile(tile, row.title) for tile in row.tiles)}</div>'
    if not row.title:
        return f'<div class="row untitled">{tiles}</div>'
    title = f'<div class="title">{_breakable(row.title)}<small>{escape(row.note)}</small></div>'
    return f'<div class="row{" stacked" if is_stacked else ""}">{title}{tiles}</div>'


def _breakable(text: str) -> str:
    """Browsers do not break a line at an underscore, which is where names of folders have their spaces."""
    return escape(text).replace("_", "<wbr>_")


def _tile(tile: Tile, title: str) -> str:
    size = "small" if max(tile.pixels.shape) <= CRISP_SIDE else "large"
    return (
        f'<figure class="{"marked" if tile.marked else ""}" title="{escape(tile.hint)}">'
        f'<img class="{size}" alt="{escape(f"{title} {tile.caption}")}" '
        f'src="{data_address(tile.pixels)}">'
        + (f"<figcaption>{_breakable(tile.caption)}</figcaption>" if tile.caption else "")
        + "</figure>"
    )
