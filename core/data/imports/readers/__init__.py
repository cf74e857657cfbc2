"""The tables among some files. Each kind of file has a reader, and so has each tool that writes labels."""

import posixpath
import re
from collections.abc import Callable

from ....errors import LabError
from ...limits import MAX_DOMAINS
from .. import columns
from ..files import Files
from ..sheets import Sheet
from . import arrays, camtrap, cells, label_studio, parquet, records, timelapse, wilds

READERS: dict[str, Callable[[Files, str], list[Sheet]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", *cells.WORKBOOKS), cells.read),
    **dict.fromkeys((".jsonl", ".ndjson"), records.of_lines),
    ".json": records.of_document,
    ".parquet": parquet.read,
    ".npz": arrays.read,
}
# Each function knows one tool's table by its headings, and gives it as an export, or else gives None.
TOOLS: tuple[Callable[[Files, Sheet], Sheet | None], ...] = (
    camtrap.recognise,
    label_studio.recognise,
    wilds.recognise,
    timelapse.recognise,
)
# A table of these kinds may come in any number of shards.
SHARDED = (".parquet", ".npz")
# There may be a table for each split of each site. Any more are taken for notes on single pictures.
MAX_TABLES = 3 * MAX_DOMAINS


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def among(files: Files) -> list[str]:
    """The tables among the files, shallowest first."""
    kinds = READERS.keys() - (() if files.is_current else {".json"})
    names = [name for name in files.tree.names if suffix_of(name) in kinds]
    return [
        name
        for place, name in enumerate(sorted(names, key=lambda name: name.count("/")))
        if name.lower().endswith(SHARDED)
        or name == files.tree.only
        or (place < MAX_TABLES and _is_table(files, name))
    ]


def _is_table(files: Files, name: str) -> bool:
    """Most .txt files are prose, and most .json files are settings, or notes on the picture of their name."""
    if suffix_of(name) not in (".txt", ".json"):
        return True
    start = files.tree.start_of(name, 2**16).replace(b"\0", b"").decode("ascii", "ignore")
    if suffix_of(name) == ".json":
        return bool(re.search(r'^\s*\[\s*\{|"(images|annotations|categories)"\s*:\s*\[', start))
    start = start[:2048]
    has_headings = len(columns.found(re.split("[,;|\r\n]", start.replace('"', "")))) > 1
    has_tabs = len(re.findall(r"\S\t\S[^\r\n]*[\r\n]", start)) > 1
    is_list = len(cells.LISTED.findall(re.sub("[,;|]", " ", start.replace("\r", "\n")))) > 1
    return has_headings or has_tabs or (is_list and files.is_current)


def named(files: Files, table: str) -> list[str]:
    """The table that the user named, with its namesakes in other folders, and its other shards."""
    every = files.tree.names
    names = [table] if table in every else [name for name in every if name.endswith(f"/{table}")]
    if not names:
        raise LabError(f"There is no table “{table}” among these files.")
    if suffix_of(table) != ".parquet":
        return names
    stems = {re.sub(r"\d", "", name) for name in names}
    return [name for name in every if re.sub(r"\d", "", name) in stems]


def sheets(files: Files, table: str) -> list[Sheet]:
    found = READERS.get(suffix_of(table), cells.read)(files, table)
    tools = TOOLS if files.is_current else ()
    return [next(filter(None, (recognise(files, sheet) for recognise in tools)), sheet) for sheet in found]


def hold_pictures(files: Files) -> list[str]:
    """The tables that have pictures inside them."""
    tables = (name for name in files.tree.names if name.lower().endswith(SHARDED))
    return [table for table in tables if any(sheet.holders for sheet in sheets(files, table))]
