"""The four jobs that are killed, on tiny data.

Each goes on from whatever an earlier try left, as its user would, and gives its outcome. It calls `tell` with
what the user has by then been shown as done.
"""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import numpy as np

from sda_lab.core import cli
from sda_lab.core.data import catalogue, uploading
from sda_lab.core.data.imports import library
from sda_lab.core.runs import finished_trials, reviews, store
from sda_lab.core.training.plan import Plan
from tests.faults.killing import finished
from tests.files import dicom, write_zip
from tests.labelling.shapes import scaled, write_site

SMALL = ["--model=scratch", "--candidates=hue,hflip", "--seeds=1", "--size=16"]
ANSWERS_AT_ONCE, EPOCHS = 3, 10


def write_inputs(folder):
    for seed, (site, gains) in enumerate({"a": (1, 1, 1), "b": (1.2, 1, 0.8), "c": (0.8, 1, 1.2)}.items()):
        write_site(folder / "labs" / site, (8, 8), seed, scaled(*gains), side=16)
    truth = write_site(folder / "new", (24, 24), 9, scaled(1, 1.2, 0.8), flat=True, side=16)
    (folder / "truth.json").write_text(json.dumps(truth))
    _write_answers(folder / "checked.csv", [*truth.items()][:4])
    pictures = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.glob("labs/*/*/*")}
    write_zip(folder / "pictures.zip", pictures)
    values = np.random.default_rng(0).integers(0, 4096, (12, 16, 16), np.uint16)
    scans = {f"{'ab'[row % 2]}/{'xyz'[row % 3]}/{row}.dcm": dicom(one) for row, one in enumerate(values)}
    write_zip(folder / "scans.zip", scans)


def compare(inputs, tell):
    return _run(tell, "compare", inputs / "labs", "--hold-out=c", *SMALL)


def label(inputs, tell):
    checked = ["--checked", inputs / "checked.csv"]
    return _run(tell, "label", inputs / "labs", "--new", inputs / "new", *checked, *SMALL)


def review(inputs, tell):
    """It begins where `label` has ended."""
    (run,), truth = store.newest_first(), json.loads((inputs / "truth.json").read_text())
    found = _command("review", run.id, "--target=1")
    while asked := [(file, truth[file]) for file in found["to_review"][:ANSWERS_AT_ONCE]]:
        _write_answers(inputs / "answers.csv", asked)
        found = _command("review", run.id, "--answers", inputs / "answers.csv")
        tell(dict(asked))
    return _comparable(found)


def bring_in(inputs, tell):
    """Reads a folder and an archive where they lie, and takes an upload of DICOM files."""
    for name in ("labs", "pictures.zip"):
        tell({_command("inspect", inputs / name)["title"]: "listed"})
    if not any(entry.is_copy for entry in library.entries()):
        with (inputs / "scans.zip").open("rb") as file:
            tell({uploading.accept([("scans.zip", file)], catalogue.quietly).title: "listed"})
    return data_sets()


JOBS = {"compare": compare, "label": label, "review": review, "import": bring_in}


def data_sets():
    """What each listed data set holds."""
    return {
        entry.title: [
            _comparable(_command("inspect", entry.id)),
            catalogue.open_dataset(entry.id).fingerprint,
        ]
        for entry in library.entries()
    }


def kept():
    """All that is stored of what the jobs `tell`."""
    labelled = [run for run in store.newest_first() if run.report and run.report.new_site]
    answers = {file: label for run in labelled for file, label in reviews.of(run).answers.labels().items()}
    return finished() | answers | {entry.title: "listed" for entry in library.entries()}


def _run(tell, *arguments):
    save = finished_trials.save

    def save_and_tell(results):
        save(results)
        tell({trial.digest(): one.model_dump_json() for trial, one in results.items() if one.is_lasting})

    # Short trainings leave more of the kills for the moments at which something is stored.
    with (
        patch.object(finished_trials, "save", save_and_tell),
        patch.object(Plan, "epochs_for", lambda *_: EPOCHS),
    ):
        runs = store.newest_first()
        return _comparable(_command("runs", "resume", runs[0].id) if runs else _command(*arguments))


def _command(*arguments):
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        assert cli.main([*map(str, arguments), "--json"]) == 0, errors.getvalue()
    return json.loads(output.getvalue())


def _comparable(found):
    """Leaves out the times, and the ids of the run and its data set, which are random."""
    lasting = {key: value for key, value in found.items() if key not in ("id", "created", "seconds")}
    return json.loads(re.sub(r"data-[0-9a-f]{12}", "data", json.dumps(lasting)))


def _write_answers(path, pairs):
    path.write_text("file,label\n" + "".join(f"{file},{label}\n" for file, label in pairs))
