"""`sda-lab runs`."""

import argparse
import json
import os
from contextlib import suppress
from pathlib import Path

from ..api import outputs
from ..errors import LabError
from ..models import onnx_file
from ..paths import write_users_file
from ..reports import bundle
from ..runs import models, owners, store
from ..runs.launch import resume_here
from ..runs.summary import heading
from ..runs.tables import table_of
from ..tables import FORMATS, as_json
from .output import Commands, add_command, emit, table, written
from .progress import Bar
from .run_text import show_run

MODEL_FORMATS = ("zip", "onnx")


def register(commands: Commands) -> None:
    add = add_command(
        commands, "runs", "manage runs, and save their results and models", _dispatch
    ).add_argument
    add("verb", nargs="?", default="list", choices=["list", *VERBS])
    add("id", nargs="?", metavar="ID", help="as `sda-lab runs` lists it; for open, a file")
    add("others", nargs="*", metavar="ID", help="for table: runs to lay beside it")
    add(
        "--format",
        choices=[*FORMATS, *MODEL_FORMATS],
        help="for table: print only the table; for model: zip (default) or onnx",
    )
    add(
        "--output",
        "-o",
        type=Path,
        metavar="FILE",
        help="for report, model and export (default: standard output)",
    )
    add("--no-pictures", action="store_true", help="for report: leave every picture out")
    add("--method", help="for model: whose (default: the last method)")
    add("--hold-out", metavar="DOMAIN", help="for model: which, if each was held out in turn")


def _dispatch(options: argparse.Namespace) -> None:
    if options.format in MODEL_FORMATS and options.verb != "model":
        raise LabError(f"Only `sda-lab runs model` writes the format {options.format}.")
    if options.verb == "list":
        _list(options)
    elif options.id is None and options.verb == "open":
        raise LabError("Name the file that `sda-lab runs export` wrote, as in `sda-lab runs open run.json`.")
    elif options.id is None:
        raise LabError(
            f"Name the run, as in `sda-lab runs {options.verb} ID`. `sda-lab runs` lists their ids."
        )
    elif options.others and options.verb != "table":
        raise LabError(f"`sda-lab runs {options.verb}` takes one run.")
    else:
        VERBS[options.verb](options)


def _list(options: argparse.Namespace) -> None:
    runs = [*map(heading, store.with_damaged())]
    rows = [
        (
            one["id"],
            one["created"][:16].replace("T", " "),
            "from a bundle" if one["imported"] else one["status"],
            one["title"],
            one["settings"] or "",
        )
        for one in runs
    ]
    text = table(("id", "started", "status", "data", "settings"), rows)
    emit(options, {"runs": runs}, text or "No runs yet. Try `sda-lab select rotated-mnist`.")


def _show(options: argparse.Namespace) -> None:
    show_run(options, store.get(options.id))


def _table(options: argparse.Namespace) -> None:
    figures = table_of([store.get(run_id) for run_id in (options.id, *options.others)])
    emit(options, as_json(figures), written(options, figures))


def _resume(options: argparse.Namespace) -> None:
    with Bar() as bar:
        run = resume_here(options.id, bar.show_report)
    show_run(options, run)


def _cancel(options: argparse.Namespace) -> None:
    owners.cancel(options.id)
    emit(options, {"id": options.id, "status": "cancelled"}, f"Cancelled run {options.id}.")


def _export(options: argparse.Namespace) -> None:
    text = json.dumps(bundle.of_run(_run_to_save(options)), indent=2)
    if options.output is None:
        return print(text)
    _write(options, text.encode())


def _open(options: argparse.Namespace) -> None:
    try:
        with Path(options.id).open("rb") as file:
            content = file.read(bundle.MAX_BYTES + 1)
    except OSError as error:
        raise LabError(f"Cannot read {options.id}: {error.strerror}.") from None
    show_run(options, store.get(bundle.open_file(content)))


def _report(options: argparse.Namespace) -> None:
    run = _run_to_save(options, named_as_in="report.html")
    from ..reports import page  # Plotly is slow to load, and only a report needs it.

    note = "holds no picture" if options.no_pictures else "may show images, which --no-pictures leaves out"
    _write(options, page.of_run(run, with_pictures=not options.no_pictures).encode(), f"It {note}.")


def _model(options: argparse.Namespace) -> None:
    if options.format in FORMATS:
        raise LabError(f"A model’s format is zip or onnx, and {options.format} is for tables.")
    run = _run_to_save(options, named_as_in=f"model.{options.format or 'zip'}")
    key = models.key_of(run, options.method, options.hold_out)
    if (options.format or options.output.suffix[1:].lower()) == "onnx":
        return _write(options, onnx_file.of_stored(key))
    from ..models.bundle import pack  # Torch is slow to load, and only a model needs it.

    _write(options, pack(key))


def _run_to_save(options: argparse.Namespace, named_as_in: str = "") -> store.Run:
    """With an example of a name, the command needs a file to write to."""
    outputs.check_saving(options.output, run := store.get(options.id))
    if named_as_in and options.output is None:
        raise LabError(f"Name the file to write, as in --output {named_as_in}.")
    return run


def _write(options: argparse.Namespace, content: bytes, note: str = "") -> None:
    """Says that the file was written, unless the message would end up inside it."""
    write_users_file(path := options.output, content)
    with suppress(OSError):
        if os.path.samestat(path.stat(), os.fstat(1)):
            return
    emit(options, {"id": options.id, "file": str(path)}, f"Wrote {path}. {note}".strip())


def _delete(options: argparse.Namespace) -> None:
    owners.delete(options.id)
    emit(options, {"id": options.id, "status": "deleted"}, f"Deleted run {options.id}.")


VERBS = {
    "show": _show,
    "table": _table,
    "resume": _resume,
    "cancel": _cancel,
    "export": _export,
    "open": _open,
    "report": _report,
    "model": _model,
    "delete": _delete,
}
