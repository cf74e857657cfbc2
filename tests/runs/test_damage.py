"""A damaged run or model spoils nothing else, and the commands fail in one sentence."""

import errno
import json
import subprocess
import sys

import pytest

import sda_lab
from sda_lab.core.models import stored
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import database, models, store
from tests.labelling.shapes import write_site

pytestmark = pytest.mark.steps(10)

SMALL = {"methods": "erm", "hold_out": "b", "seeds": 1, "size": 16, "rule": "paper"}


@pytest.fixture
def compare(tmp_path):
    for seed, site in enumerate("ab"):
        write_site(tmp_path / "labs" / site, (5, 5), seed)
    return lambda: sda_lab.compare(tmp_path / "labs", **SMALL)["id"]


def test_damaged_runs_are_listed_and_deleted_and_the_others_work(compare, cli):
    whole, *damaged = compare(), compare(), compare()
    with database.transaction() as connection:
        for column, run_id in zip(("spec", "report"), damaged, strict=True):
            connection.execute(f"UPDATE runs SET {column} = substr({column}, 1, 30) WHERE id = ?", (run_id,))
    listed = {one["id"]: one["status"] for one in json.loads(cli("runs", "--json")[1])["runs"]}
    assert listed == {whole: "finished"} | dict.fromkeys(damaged, "damaged")
    assert store.my_run_of(store.get(whole).spec).id == whole and store.count_imported() == 0
    for run_id in damaged:
        assert "damaged" in cli("runs", "show", run_id)[2]
        assert cli("runs", "delete", run_id)[0] == 0
    assert [one.id for one in store.with_damaged()] == [whole]

    path = stored.path_of(key := models.key_of(store.get(whole), None, None))
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(sda_lab.LabError, match="Start the same run again"):
        stored.read(key)
    compare()
    assert stored.read(key).card.classes == ("bar", "corner")


def test_a_run_from_a_bundle_is_marked_and_runs_side_by_side_are_named(compare, cli):
    own = store.get(compare())
    opened = bundle.open_file(json.dumps(bundle.of_run(own)).encode())
    assert {one["id"]: one["imported"] for one in json.loads(cli("runs", "--json")[1])["runs"]} == {
        own.id: False,
        opened: True,
    }
    header, first, second = cli("runs", "table", own.id, opened, "--format", "csv")[1].splitlines()
    assert header.endswith(",run") and own.id in first and opened in second and "from a run file" in second
    assert "Confusion matrix" in page.of_run(own)


def test_a_reader_that_stops_early_gets_no_traceback():
    command = [sys.executable, "-m", "sda_lab.core.cli", "runs", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("code", [errno.EACCES, errno.EROFS])
def test_a_folder_that_cannot_be_written_gives_one_sentence(cli, monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, "Refused", "locks/schema.lock")

    monkeypatch.setattr(database, "FileLock", refuse)
    assert cli("runs") == (2, "", "sda-lab: Cannot write locks/schema.lock: Refused.\n")
