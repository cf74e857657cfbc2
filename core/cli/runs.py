"""`sda-lab runs`."""

import argparse
import json
from pathlib import Path

from ..errors import LabError
from ..runs import store
from ..runs.launch import resume_here
from ..runs.summary import export, heading
from .output import Commands, add_command, emit, table
from .run_text import progress_bar, show_run


def register(commands: Commands) -> None:
    parser = add_command(commands, "runs", "list, show, resume, cancel, export or delete runs", _dispatch)
    parser.add_argument("verb", nargs="?", default="list", choices=["list", *VERBS])
    parser.add_argument("id", nargs="?", metavar="ID", help="as `sda-lab runs` lists it")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="for export (default: standard output)"
    )


def _dispatch(options: argparse.Namespace) -> None:
    if options.verb == "list":
        _list(options)
    elif options.id is None:
        raise LabError(f"Name the run to {options.verb}. `sda-lab runs` lists their ids.")
    else:
        VERBS[options.verb](options)


def _list(options: argparse.Namespace) -> None:
    runs = store.newest_first()
    rows = [(run.id, f"{run.created:%Y-%m-%d %H:%M}", run.status, run.spec.effort, run.title) for run in runs]
    text = table(("id", "started", "status", "effort", "data"), rows)
    emit(
        options,
        {"runs": list(map(heading, runs))},
        text if runs else "No runs yet. Try `sda-lab select rotated-mnist`.",
    )


def _show(options: argparse.Namespace) -> None:
    show_run(options, store.get(options.id))


def _resume(options: argparse.Namespace) -> None:
    with progress_bar() as on_report:
        run = resume_here(options.id, on_report)
    show_run(options, run)


def _cancel(options: argparse.Namespace) -> None:
    store.cancel(options.id)
    emit(options, {"id": options.id, "status": "cancelled"}, f"Cancelled run {options.id}.")


def _export(options: argparse.Namespace) -> None:
    text = json.dumps(export(store.get(options.id)), indent=2)
    if options.output is None:
        print(text)
        return
    try:
        options.output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise LabError(f"Cannot write {options.output}: {error.strerror}.") from None
    emit(options, {"id": options.id, "file": str(options.output)}, f"Wrote {options.output}.")


def _delete(options: argparse.Namespace) -> None:
    store.delete(options.id)
    emit(options, {"id": options.id, "status": "deleted"}, f"Deleted run {options.id}.")


VERBS = {"show": _show, "resume": _resume, "cancel": _cancel, "export": _export, "delete": _delete}
