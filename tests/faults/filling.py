"""Run as a program, with SDA_LAB_HOME on a small disk of its own, which it fills."""

import io
from contextlib import suppress

import pytest

from sda_lab import LabError
from sda_lab.core.causal import files
from sda_lab.core.causal import store as graphs
from sda_lab.core.data import catalogue, snapshots
from sda_lab.core.data.imports import library
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.paths import home
from sda_lab.core.runs import launch, store
from tests.faults.killing import finished
from tests.files import picture, tinted_files, write_zip

ZIP = write_zip(io.BytesIO(), tinted_files(20)).getvalue()
FILLER = home() / "filler"


def fill():
    with suppress(OSError), FILLER.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def upload():
    return library.add_upload([("tints.zip", io.BytesIO(ZIP))])


def says_what_to_do():
    return pytest.raises(LabError, match=r"full\..* Free some space")


data, unread = upload(), upload()
spec = make_spec(
    data.id, hold_out=catalogue.open_dataset(data.id).domain_names[0], methods="erm", seeds=1, rule="paper"
)
first = launch.run_here(spec)
drawing = files.presets()["figure-1"]
graphs.set_current(drawing)
before, reports = finished(), []

with says_what_to_do():
    launch.run_here(spec.but(seed=1), lambda report: reports.append(report) or len(reports) > 1 or fill())
failed = store.newest_first()[0]
assert failed.status == "failed" and "Free some space" in failed.error, failed
assert store.get(first.id).report == first.report

fill()
for write in (
    upload,
    lambda: catalogue.open_dataset(unread.id),
    lambda: graphs.set_current(drawing.but(title="new")),
    lambda: snapshots.keep_all([("a.png", picture("red"))]),
    lambda: launch.submit(spec),
):
    with says_what_to_do():
        write()
assert graphs.current() == drawing and set(library.entries()) == {data, unread}
library.delete(unread)

FILLER.unlink()
assert before.items() <= finished().items()
assert launch.resume_here(failed.id).status == "finished"
assert not list(home().rglob("*.part"))
