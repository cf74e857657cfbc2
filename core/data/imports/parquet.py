"""Parquet tables, with the images inside them as Hugging Face stores them, or with paths."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import LabError
from ..limits import check_size
from . import columns, paths
from .cells import as_text
from .source import Fetch, Listing
from .trees import Tree

ROWS_AT_ONCE = 64


@contextmanager
def _opened(tree: Tree, name: str) -> Iterator[pq.ParquetFile]:
    with tree.open(name) as file:
        yield pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)


def header(tree: Tree, name: str) -> list[str]:
    with _opened(tree, name) as table:
        return table.schema_arrow.names


def read(tree: Tree, shards: Sequence[str], chosen: dict[str, str]) -> Listing:
    rows: list[paths.Row] = []
    embedded: dict[str, str] = {}  # Each shard that holds its images maps to the name of their column.
    unpacked = 0
    for shard in shards:
        with _opened(tree, shard) as table:
            schema, about = table.schema_arrow, table.metadata
            unpacked += sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            check_size(len(rows) + about.num_rows, unpacked)
            holders = [field.name for field in schema if _holds_bytes(field.type)]
            wanted = {"image": holders[0]} | chosen if len(holders) == 1 else chosen
            places = columns.require(posixpath.basename(shard), schema.names, wanted)
            texts = {role: _texts(table, schema.names[place]) for role, place in places.items()}
            if schema.names[places["image"]] in holders:
                embedded[shard] = schema.names[places["image"]]
        groups = texts.get("group", [""] * about.num_rows)
        cells = zip(texts["image"], texts["domain"], texts["label"], groups, strict=True)
        rows += [(number, *row) for number, row in enumerate(cells, len(rows) + 1)]

    if len(embedded) < len(shards):
        listing = paths.read(tree, shards[0], rows)
    else:
        numbers: list[int] = []
        listing = Listing(lambda places: _fetch(tree, embedded, {numbers[place] for place in places}))
        listing.is_embedded, listing.embedded_bytes = True, unpacked
        for number, path, *names in rows:
            if listing.add(f"{path} (row {number})" if path else f"row {number}", *names):
                numbers.append(number)
    listing.notes += columns.group_hint(schema.names, places)
    return listing


def _holds_bytes(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return kind.get_field_index("bytes") >= 0
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _texts(table: pq.ParquetFile, column: str) -> list[str]:
    kind = table.schema_arrow.field(column).type
    if _holds_bytes(kind):
        if not (pa.types.is_struct(kind) and kind.get_field_index("path") >= 0):
            return [""] * table.metadata.num_rows
        return [as_text(one and one["path"]) for one in table.read([f"{column}.path"])[0].to_pylist()]
    values = table.read([column])[0].to_pylist()
    # Hugging Face stores a class as a number, with -1 for none, and the names beside the table.
    about = json.loads((table.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    feature = about.get("info", {}).get("features", {}).get(column)
    if isinstance(feature, dict) and pa.types.is_integer(kind) and "names" in feature:
        names = dict(enumerate(feature["names"]))
        return [as_text(names.get(value)) for value in values]
    return list(map(as_text, values))


def _fetch(tree: Tree, embedded: dict[str, str], numbers: set[int]) -> Iterator[Fetch]:
    number = 0
    for shard, column in embedded.items():
        with _opened(tree, shard) as table:
            for batch in table.iter_batches(ROWS_AT_ONCE, columns=[column], use_threads=False):
                for cell in batch[0]:
                    if (number := number + 1) in numbers:
                        yield partial(_content, cell.as_py())


def _content(cell: Any) -> bytes:
    content = cell["bytes"] if isinstance(cell, dict) else cell
    if content is None:
        raise LabError("The table holds no image in this row. If it holds a path, put that in a text column.")
    return content
