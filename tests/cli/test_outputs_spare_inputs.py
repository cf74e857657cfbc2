"""No output may replace an input, under any of its names."""

import os

import pytest

import sda_lab
from sda_lab import LabError
from sda_lab.core.api import outputs
from sda_lab.core.data.imports import library
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import store
from tests.files import sites, write_folder


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    rows = "".join(f"{name},{name[:5]},{name[6:9]}\n" for name in sites())
    write_folder(tmp_path / "old", sites() | {"t.csv": f"path,domain,label\n{rows}".encode()})
    write_folder(tmp_path / "new", sites())
    write_folder(tmp_path, {"listed/new.csv": b"file\n../new/north/cat/0.png", "checks.csv": b"file,label"})
    os.link(tmp_path / "old/t.csv", tmp_path / "linked.csv")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        ("label old/t.csv --new new", "old/t.csv"),
        ("label old/t.csv --new new", "new/../old/t.csv"),
        ("label old/t.csv --new new", "linked.csv"),
        ("label old --new new", "old/t.csv"),
        ("label old --new new --checked checks.csv", "checks.csv"),
        ("label old --new listed/new.csv", "listed/new.csv"),
        ("label old --new listed", "listed/new.csv"),
        ("predict model.zip listed/new.csv", "listed/new.csv"),
    ],
)
def test_a_command_refuses_before_any_work(cli, tmp_path, arguments, output):
    before = (tmp_path / output).read_bytes()
    status, _, errors = cli(*arguments.split(), "--output", output)
    assert status == 2 and "is one of the inputs" in errors
    assert (tmp_path / output).read_bytes() == before
    assert not library.entries() and not store.newest_first()


def test_python_refuses_too_even_if_the_data_is_given_by_its_name():
    title = sda_lab.inspect("old/t.csv")["title"]
    with pytest.raises(LabError, match="one of the inputs"):
        sda_lab.label(title, "new", output="old/t.csv")
    with pytest.raises(LabError, match="one of the inputs"):
        sda_lab.label(title, "new", checked="checks.csv", output="checks.csv")
    with pytest.raises(LabError, match="one of the inputs"):
        sda_lab.predict("model.zip", "listed", output="listed/new.csv")


@pytest.mark.parametrize("verb", ["export", "report", "model"])
def test_a_run_is_saved_over_neither_its_data_nor_the_store(cli, home, verb):
    store.add(run := store.new_id(), "", make_spec(sda_lab.inspect("old")["id"]), "cancelled")
    assert "one of the inputs" in cli("runs", verb, run, "-o", "old/north/cat/0.png")[2]
    assert "own files" in cli("runs", verb, run, "-o", home / "runs.sqlite")[2]
    assert "one of the inputs" in cli("predict", run, "new", "-o", "old/t.csv")[2]


def test_an_earlier_output_among_the_new_pictures_is_no_input(tmp_path):
    (tmp_path / "new/labels.csv").write_text("file,label\nnorth/cat/0.png,cat")
    outputs.check_labelling("new/labels.csv", "old", "new", {})
    with pytest.raises(LabError, match="one of the inputs"):
        outputs.check_labelling("new/labels.csv", "old", "new", {"checked": "new/labels.csv"})
