"""`sda-lab inspect` and `sda-lab data`."""

import argparse

from ..api import DATA_OPTIONS, find_data
from ..data.catalogue import BENCHMARKS, find_entry, open_dataset
from ..data.imports import library
from ..data.imports.source import ROLES, USE_FOLDERS
from ..data.inspection import inspect
from ..errors import LabError
from .output import Commands, add_command, emit, table
from .progress import progress_bar

LISTED_SKIPS = 20


def register(commands: Commands) -> None:
    add_data_argument(add_command(commands, "inspect", "count and check a data set's images", _inspect))
    parser = add_command(commands, "data", "list, rename or delete the data sets you have added", _manage)
    parser.add_argument("verb", nargs="?", default="list", choices=["list", "rename", "delete"])
    parser.add_argument("name", nargs="?", metavar="NAME", help="or id, as `sda-lab data` lists them")
    parser.add_argument("new_name", nargs="?", metavar="NEW_NAME")


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help=(
            f"{', '.join(BENCHMARKS)}, pacs, a folder, a zip, a table, a world, or a name that `sda-lab "
            "data` lists"
        ),
    )
    add = parser.add_argument_group("reading your files").add_argument
    add("--layout", default="domain/class", help="or class/domain; further levels are group or *")
    add("--table", metavar="FILE", help=f"the table to use in a folder or zip, or {USE_FOLDERS}")
    for role in ROLES:
        meaning = "such as patient: never split for validation" if role == "group" else "default: by its name"
        aliases = ["--path-column"] if role == "image" else []
        add(f"--{role}-column", *aliases, metavar="NAME", help=meaning)
    add = parser.add_argument_group("colored-mnist").add_argument
    add("--label-noise", type=float, metavar="SHARE", help="default: 0.25")
    add("--flip-rates", type=lambda text: text.split(","), metavar="A,B,TEST", help="default: 0.2,0.1,0.9")


def _inspect(options: argparse.Namespace) -> None:
    with progress_bar() as bar:
        name = find_data(options.data, {name: getattr(options, name) for name in DATA_OPTIONS}, bar.show)
    found = inspect(dataset := open_dataset(name))
    rows = [
        (label, *map(str, counts)) for label, counts in zip(dataset.class_names, found.counts.T, strict=True)
    ]
    colours = ["#" + bytes((colour * 255).round().astype("uint8")).hex() for colour in found.mean_rgb]
    skips = [f"Skipped {file}: {reason}" for file, reason in found.skipped[:LISTED_SKIPS]]
    if len(found.skipped) > LISTED_SKIPS:
        skips.append(f"In all, {len(found.skipped):,} were skipped. --json lists every one.")
    parts = [
        f"{dataset.title}: {found.summary}",
        table(("class", *dataset.domain_names), [*rows, ("mean colour", *colours)]),
        found.confounding_verdict,
        *found.warnings,
        "\n".join(skips),
    ]
    emit(options, {"id": name} | found.as_json(), "\n\n".join(filter(None, parts)))


def _manage(options: argparse.Namespace) -> None:
    if options.verb == "list":
        rows = [
            (entry.id, entry.title, "visitor" if entry.owner else "host", str(entry.location))
            for entry in library.entries()
        ]
        listed = [dict(zip(("id", "title", "added_by", "path"), row, strict=True)) for row in rows]
        text = table(("id", "name", "added by", "files"), rows)
        emit(options, {"data": listed}, text if rows else "None yet. Try `sda-lab inspect FOLDER`.")
        return
    if options.name is None:
        raise LabError(f"Name the data set to {options.verb}. `sda-lab data` lists them.")
    entry = find_entry(options.name)
    if options.verb == "rename":
        entry = library.rename(entry, options.new_name or "")
        emit(options, {"id": entry.id, "title": entry.title}, f"It is now called {entry.title}.")
    else:
        library.delete(entry)
        emit(
            options,
            {"id": entry.id, "status": "deleted"},
            f"Deleted {entry.title}. Your own files are untouched.",
        )
