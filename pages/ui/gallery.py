"""Rows of pictures. Small ones enlarge crisply, and captions stay text."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import streamlit as st
from PIL import Image

from ...core.data.images import Pixels
from .component import source

# Up to this side, pixels are shown as squares and not smoothed.
CRISP_SIDE = 64


@dataclass(frozen=True)
class Tile:
    pixels: Pixels  # (C, H, W)
    caption: str = ""
    marked: bool = False
    hint: str = ""  # shown under the pointer


@dataclass(frozen=True)
class Row:
    title: str
    tiles: Sequence[Tile]
    note: str = ""


def show(rows: Sequence[Row], *, key: str, columns: int | None = None) -> None:
    columns = columns or max((len(row.tiles) for row in rows), default=1)
    body = "".join(map(_row, rows))
    with st.container(key=key):
        st.html(
            f"<style>{source('gallery.css')}</style>"
            f'<div class="sda-gallery" style="--columns: {columns}">{body}</div>'
        )


def _row(row: Row) -> str:
    tiles = f'<div class="tiles">{"".join(_tile(tile, row.title) for tile in row.tiles)}</div>'
    if not row.title:
        return f'<div class="row untitled">{tiles}</div>'
    title = f'<div class="title">{escape(row.title)}<small>{escape(row.note)}</small></div>'
    return f'<div class="row">{title}{tiles}</div>'


def _tile(tile: Tile, title: str) -> str:
    channels = np.moveaxis(tile.pixels, 0, 2)
    encoded = io.BytesIO()
    image = Image.fromarray(channels[..., 0] if len(tile.pixels) == 1 else channels)
    # A grid of large pictures is megabytes as PNG, which a slider would have to wait for.
    size, kind = ("small", "png") if max(tile.pixels.shape) <= CRISP_SIDE else ("large", "jpeg")
    image.save(encoded, kind, compress_level=1, quality=90, subsampling=0)
    return (
        f'<figure class="{"marked" if tile.marked else ""}" title="{escape(tile.hint)}">'
        f'<img class="{size}" alt="{escape(f"{title} {tile.caption}")}" '
        f'src="data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}">'
        + (f"<figcaption>{escape(tile.caption)}</figcaption>" if tile.caption else "")
        + "</figure>"
    )
