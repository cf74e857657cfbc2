"""The library over time: earlier entries, damage, failed uploads, names and disk space."""

import io
import json
import os
import shutil

import numpy as np
import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data import uploading
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.data.imports import library
from sda_lab.core.data.imports.source import Reading
from sda_lab.core.data.splits import split
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.paths import ROOT
from sda_lab.core.runs import disk_use, owners, store
from tests.files import SITE_COUNTS, dicom, picture, sites, write_folder, write_zip


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "slides", sites())


def test_an_entry_of_version_1_keeps_its_counts_until_it_is_read_anew(folder):
    rows = "".join(f"{name},one,{name[:5]}\n" for name in sites())
    scan = dicom(np.zeros((9, 9), np.uint16))
    write_folder(folder, {"t.csv": f"File name,Hospital,Diagnosis\n{rows}".encode(), "north/cat/a.dcm": scan})
    entry = library.save(library.for_path(folder, Reading()).but(version=1, title="Ours"))
    found = inspect(folder)
    assert (found["id"], found["title"], found["counts"]) == (entry.id, "Ours", SITE_COUNTS)
    assert "would now be read otherwise" in found["warnings"][-1]
    library.read_anew(entry, Reading())
    assert inspect(folder)["counts"] == {"one": {"north": 5, "south": 5}}


def test_an_entry_of_version_2_opens():
    entry = library.Entry.from_json((ROOT / "tests/formats/entry-version-2.json").read_bytes())
    assert entry.reading == Reading(
        domain_part=1, rename_class="tumor=Tumour", slice="max", bands="3,2,1", bits=12, encoding="gbk"
    )


def test_a_rebuilt_cache_keeps_the_features_of_unchanged_pixels(folder):
    features = open_dataset(name := inspect(folder)["id"]).imported.folder / "features"
    features.mkdir()
    os.utime(folder / "north/cat/0.png", (1, 1))
    assert (open_dataset(name).imported.folder / "features").exists() and not features.exists()
    (folder / "north/cat/0.png").write_bytes(picture("green"))
    assert not (open_dataset(name).imported.folder / "features").exists()


@pytest.mark.parametrize(
    "damage", [b'{"version": 1, "id": "da', b"", b"\xff\xfe", b'{"id": "other", "title": "x", "path": "y"}']
)
def test_a_damaged_entry_is_listed_and_deleted_and_the_others_work(damage, folder, tmp_path, cli, home):
    broken, whole = inspect(folder)["id"], inspect(write_zip(tmp_path / "a.zip", sites()))["id"]
    (home / "datasets" / broken / "entry.json").write_bytes(damage)
    listed = json.loads(cli("data", "--json")[1])["data"]
    assert {one["id"]: one["damaged"] for one in listed} == {broken: True, whole: False}
    for command in (("inspect", broken), ("data", "rename", broken, "x")):
        assert "is damaged" in cli(*command)[2]
    assert inspect("a")["images"] == 10 and cli("data", "delete", broken)[0] == 0
    assert [one.name for one in (home / "datasets").iterdir()] == [whole]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", b"junk"),
        ("a.tgz", b"junk"),
        ("a.npz", b"junk"),
        ("a.json", b"{}"),
        ("a.parquet", b"junk"),
        ("a.csv", b"path,domain,label\na.png,b,c"),
        ("a.zip", write_zip(io.BytesIO(), {"notes.txt": b"x"}).getvalue()),
        ("a.zip", write_zip(io.BytesIO(), dict.fromkeys(sites(), b"x")).getvalue()),
    ],
    ids=range(8),
)
def test_a_failed_upload_leaves_nothing(name, content, home):
    with pytest.raises(LabError):
        uploading.accept([(name, io.BytesIO(content))], quietly)
    assert not list((home / "datasets").iterdir())


def test_an_upload_that_another_reading_cures_is_kept():
    content = write_zip(io.BytesIO(), sites("{domain}_{label}_{number}.png")).getvalue()
    entry = uploading.accept([("a.zip", io.BytesIO(content))], quietly)
    library.read_anew(entry, Reading(domain_part=1, label_part=2))
    assert inspect(entry.id)["counts"] == SITE_COUNTS


def test_a_second_reading_says_that_it_is_one(folder, cli):
    assert "also the data set" not in cli("inspect", folder)[1]
    assert "also the data set “slides”" in cli("inspect", folder, "--layout", "class/domain")[1]
    assert "kept beside it as “slides (2)”" in inspect("slides (2)")["warnings"][0]


@pytest.mark.parametrize("name", ["rotated-mnist", "Colored MNIST", "colored-mnist:0.1", "pacs"])
def test_no_data_set_takes_a_benchmarks_name(name, folder, tmp_path, cli):
    inspect(folder)
    assert "name of a benchmark" in cli("data", "rename", "slides", name)[2]
    title = inspect(write_zip(tmp_path / f"{name}.zip", sites()))["title"]
    assert title != name and inspect(title)["images"] == 10


def test_identical_pictures_are_called_copies(tmp_path):
    name = inspect(
        write_zip(tmp_path / "a.zip", dict.fromkeys(sites("{domain}/cat/{number}.png"), picture("red")))
    )["id"]
    with pytest.raises(LabError, match="all copies of one picture"):
        split(open_dataset(name).training_images(["north", "south"]), 0.2, np.random.default_rng(0))


def test_clearing_frees_only_what_can_be_made_again(folder, tmp_path, home, cli):
    kept, moved = inspect(folder), inspect(write_folder(tmp_path / "moved", sites()))
    shutil.rmtree(tmp_path / "moved")
    write_folder(home, {"cache/a/features/b.npz": bytes(1000), "datasets/data-old/files/a.zip": bytes(50)})
    os.utime(home / "datasets/data-old", (1, 1))
    store.add(run := store.new_id(), "", make_spec(kept["id"]), "queued")
    assert "A run is using" in cli("data", "clear")[2]
    owners.delete(run)

    space = json.loads(cli("data", "space", "--json")[1])["space"]
    assert sum(one["bytes"] for one in space) == sum(
        one.stat().st_size for one in home.rglob("*") if one.is_file()
    )
    spare = sum(one["bytes"] for one in space if one["can_be_cleared"])
    assert disk_use.clear() == spare > 1050 + 10 * 3 * 32**2
    assert inspect(folder) == kept and inspect(moved["id"])["counts"] == SITE_COUNTS
