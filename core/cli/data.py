"""`sda-lab inspect` and `sda-lab data`."""

import argparse
from collections.abc import Callable

from ..api import DATA_OPTIONS, find_data
from ..data import snapshots
from ..data.catalogue import BENCHMARKS, DOWNLOADS, find_entry, open_dataset
from ..data.imports import library
from ..data.imports.source import ENCODINGS, NAMING_ROLES, ROLES, USE_FOLDERS
from ..data.inspection import inspect
from ..errors import LabError
from ..paths import home
from ..runs import deleting, disk_use
from ..words import counted
from .output import Commands, add_command, emit, given, table
from .progress import Bar

LISTED_SKIPS = 20


def register(commands: Commands) -> None:
    add_data_argument(add_command(commands, "inspect", "count and check a data set's images", _inspect))
    summary = "manage the data sets you have added, and their caches"
    add = add_command(commands, "data", summary, _manage).add_argument
    add("verb", nargs="?", default="list", choices=["list", "rename", "delete", "space", "clear"])
    add("name", nargs="?", metavar="NAME", help="or id, as `sda-lab data` lists them")
    add("new_name", nargs="?", metavar="NEW_NAME")
    add("--with-runs", action="store_true", help="for delete: also delete the runs on it")
    add(
        "--dropped",
        action="store_true",
        help="for clear: also the pictures dropped on the Augmentations page",
    )


def add_encoding(add: Callable[..., object]) -> None:
    add(
        "--encoding", metavar="NAME", help=f"of names and tables that are not Unicode: {', '.join(ENCODINGS)}"
    )


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help=f"{', '.join([*BENCHMARKS, *DOWNLOADS])}, a folder, an archive, a table, a world, or a name "
        "that `sda-lab data` lists",
    )
    add = parser.add_argument_group("reading your files").add_argument
    add("--layout", default="domain/class", help="or class/domain; further levels are group or *")
    add("--table", metavar="FILE", help=f"the table to use in a folder or archive, or {USE_FOLDERS}")
    for role in ROLES:
        meaning = "such as patient: never split for validation" if role == "group" else "default: by its name"
        add(f"--{role}-column", metavar="NAME", help=meaning)
    add("--image-folder", metavar="NAME", help="where to look for names that have no folder")
    add_encoding(add)
    for role in NAMING_ROLES:
        add(
            f"--{role}-part",
            metavar="N",
            help=f"the part of a file's name that is the {role}: 1, 2, -1, or folder",
        )
    add("--part-separator", metavar="TEXT", help="default: any space, dash, underscore or full stop")
    for what in ("domain", "class"):
        add(f"--rename-{what}", action="append", metavar="OLD=NEW", help="also merges; may be repeated")
    add("--slice", metavar="WHICH", help="of a stack: first (default), middle, last, a number, max or mean")
    add("--bands", metavar="R,G,B", help="the channels to show, such as 4,3,2, or one for grey")
    add("--bits", type=int, metavar="N", help="of deep images (default: as stated, or one for the set)")
    add = parser.add_argument_group("colored-mnist").add_argument
    add("--label-noise", type=float, metavar="SHARE", help="default: 0.25")
    add("--flip-rates", type=lambda text: text.split(","), metavar="A,B,TEST", help="default: 0.2,0.1,0.9")


def _inspect(options: argparse.Namespace) -> None:
    with Bar() as bar:
        name = find_data(options.data, given(options, DATA_OPTIONS), bar.show)
    found = inspect(dataset := open_dataset(name))
    rows = [
        (label, *map(str, counts)) for label, counts in zip(dataset.class_names, found.counts.T, strict=True)
    ]
    colours = ["#" + bytes((colour * 255).round().astype("uint8")).hex() for colour in found.mean_rgb]
    skips = [f"Skipped {file}: {reason}" for file, reason in found.skipped[:LISTED_SKIPS]]
    if len(found.skipped) > LISTED_SKIPS:
        skips.append(f"In all, {len(found.skipped):,} were skipped. --json lists every one.")
    heading = f"{dataset.title}: {found.summary}"
    counts = table(("class", *dataset.domain_names), [*rows, ("mean colour", *colours)])
    said = found.confounding_verdict, *found.warnings, "\n".join(skips)
    emit(options, {"id": name} | found.as_json(), heading, counts, *said)


def _list(options: argparse.Namespace) -> None:
    entries = library.entries()
    rows = [(one.id, one.title, "visitor" if one.owner else "host", str(one.location)) for one in entries]
    listed = [
        dict(zip(("id", "title", "added_by", "path"), row, strict=True))
        | {"damaged": isinstance(entry, library.Damaged)}
        for entry, row in zip(entries, rows, strict=True)
    ]
    text = table(("id", "name", "added by", "files"), rows)
    emit(options, {"data": listed}, text or "None yet. Try `sda-lab inspect FOLDER`.")


def _space(options: argparse.Namespace) -> None:
    shares = disk_use.shares()
    rows = [(one.title, disk_use.in_words(one.size), "yes" if one.can_go else "no") for one in shares]
    listed = [{"title": one.title, "bytes": one.size, "can_be_cleared": one.can_go} for one in shares]
    text = table(("what", "size", "`sda-lab data clear` clears it"), rows)
    emit(options, {"home": str(home()), "space": listed}, f"SDA Lab keeps its work in {home()}.", text)


def _clear(options: argparse.Namespace) -> None:
    freed = disk_use.clear(dropped_too=options.dropped)
    said = f"Freed {disk_use.in_words(freed)}. Caches are made again when needed."
    if dropped := snapshots.every():
        said += (
            f"\nSDA Lab still keeps {counted(len(dropped), 'picture')} from the Augmentations page, which "
            "`sda-lab data clear --dropped` deletes."
        )
    emit(options, {"freed_bytes": freed}, said)


def _delete(options: argparse.Namespace, entry: library.Entry) -> None:
    problems = deleting.delete_data(entry, with_runs=options.with_runs)
    lines = [f"Deleted {entry.title}. Your own files are untouched.", *problems]
    if runs := deleting.runs_on(entry):
        lines += [deleting.what_stays(runs), "To delete those too:"]
        lines += [f"  sda-lab runs delete {run.id}" for run in runs]
    result = {"id": entry.id, "status": "deleted", "kept_runs": [run.id for run in runs]}
    emit(options, result | {"problems": problems}, "\n".join(lines))


def _manage(options: argparse.Namespace) -> None:
    if of_all := {"list": _list, "space": _space, "clear": _clear}.get(options.verb):
        return of_all(options)
    if options.name is None:
        raise LabError(f"Name the data set to {options.verb}. `sda-lab data` lists them.")
    entry = find_entry(options.name)
    if options.verb == "rename":
        entry = library.rename(entry, options.new_name or "")
        emit(options, {"id": entry.id, "title": entry.title}, f"It is now called {entry.title}.")
    else:
        _delete(options, entry)
