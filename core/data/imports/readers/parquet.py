"""Parquet tables, with the images inside them as Hugging Face stores them, or with paths."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ....errors import LabError
from ..files import Files
from ..named_files import Tree
from ..rows import Fetch
from ..sheets import Rows, Sheet, as_text

IMAGES_AT_ONCE, ROWS_AT_ONCE = 64, 1024


@contextmanager
def _opened(tree: Tree, name: str) -> Iterator[pq.ParquetFile]:
    with tree.open(name) as file:
        yield pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)


def read(files: Files, name: str) -> list[Sheet]:
    with _opened(tree := files.tree, name) as table:
        schema, about = table.schema_arrow, table.metadata
    unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    holders = {one.name: partial(_fetch, tree, name, one.name) for one in schema if _holds_bytes(one.type)}
    return [Sheet(name, schema.names, partial(_rows, tree, name), holders=holders, embedded_bytes=unpacked)]


def _holds_bytes(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return kind.get_field_index("bytes") >= 0
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _rows(tree: Tree, name: str) -> Rows:
    """An image stands as its path, and any other nested value as nothing."""
    with _opened(tree, name) as table:
        schema, number = table.schema_arrow, 0
        wanted = {field.name: column for field in schema if (column := _text_column(field))}
        readers = {name: _reader(schema, name) for name in wanted}
        for batch in table.iter_batches(ROWS_AT_ONCE, columns=[*wanted.values()], use_threads=False):
            texts = [
                map(readers[name], batch[name].to_pylist()) if name in wanted else [""] * len(batch)
                for name in schema.names
            ]
            for row in zip(*texts, strict=True):
                yield (number := number + 1), list(row)


def _text_column(field: pa.Field) -> str | None:
    if pa.types.is_struct(field.type) and field.type.get_field_index("path") >= 0:
        return f"{field.name}.path"
    return None if _holds_bytes(field.type) or pa.types.is_nested(field.type) else field.name


def _reader(schema: pa.Schema, column: str) -> Callable[[Any], str]:
    kind = schema.field(column).type
    if pa.types.is_struct(kind):
        return lambda value: as_text(value and value["path"])
    # Hugging Face stores a class as a number, with -1 for none, and the names beside the table.
    about = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    feature = about.get("info", {}).get("features", {}).get(column)
    if isinstance(feature, dict) and pa.types.is_integer(kind) and "names" in feature:
        names = dict(enumerate(feature["names"]))
        return lambda value: as_text(names.get(value))
    return as_text


def _fetch(tree: Tree, name: str, column: str, numbers: Sequence[int]) -> Iterator[Fetch]:
    wanted = set(numbers)
    with _opened(tree, name) as table:
        batches = table.iter_batches(IMAGES_AT_ONCE, columns=[column], use_threads=False)
        cells = enumerate((cell for batch in batches for cell in batch[0]), 1)
        yield from (partial(_content, cell.as_py()) for number, cell in cells if number in wanted)


def _content(cell: Any) -> bytes:
    if (content := cell["bytes"] if isinstance(cell, dict) else cell) is None:
        raise LabError(
            "The table holds no picture in this row. If it holds a path, put that in a text column."
        )
    return content
