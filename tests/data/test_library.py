import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.stats.contingency import association

from sda_lab import inspect
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.inspection import cramers_v
from tests.files import SITE_COUNTS, encoded, picture, sites, write_folder, write_zip


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "slides", sites())


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.*")}


def test_images_are_decoded_once_into_a_map(folder, monkeypatch):
    first = inspect(folder)
    monkeypatch.setattr("sda_lab.core.data.imports.cache.Pictures", None)
    assert inspect(folder) == first
    assert isinstance(open_dataset(first["id"]).pool.store, np.memmap)


def test_added_changed_and_removed_files_are_noticed(folder, home):
    name = inspect(folder)["id"]
    seen = {open_dataset(name).fingerprint}
    for change in (
        lambda: (folder / "north/cat/new.png").write_bytes(picture("green")),
        lambda: (folder / "north/cat/0.png").write_bytes(picture("white")),
        lambda: (folder / "north/cat/1.png").rename(folder / "north/dog/1.png"),
        (folder / "south/cat/5.png").unlink,
    ):
        change()
        seen.add(open_dataset(name).fingerprint)
    assert len(seen) == 5
    assert len(list(home.glob("datasets/*/cache-*"))) == 1


def test_a_replaced_zip_and_an_edited_table_are_noticed(folder, tmp_path):
    for files in (sites(), dict(list(sites().items())[1:])):
        assert inspect(write_zip(tmp_path / "a.zip", files))["images"] == len(files)
    for label in ("cat", "lion"):
        (folder / "t.csv").write_text(f"path,domain,label\nnorth/cat/0.png,north,{label}")
        assert inspect(folder / "t.csv")["classes"] == [label]


def test_files_that_have_gone_leave_their_cache_usable(folder):
    name = inspect(folder)["id"]
    shutil.rmtree(folder)
    found = inspect(name)
    assert found["counts"] == SITE_COUNTS and "no longer there" in found["warnings"][-1]


def test_list_rename_and_delete_leave_the_users_files_alone(folder, cli, home):
    before = snapshot(folder)
    assert "10 pictures, 2 sites, 2 classes" in cli("inspect", folder)[1]
    assert cli("data", "rename", "slides", "Our slides")[0] == 0
    assert cli("data", "rename", "Our slides", " ")[0] == 2
    assert [one["title"] for one in json.loads(cli("data", "--json")[1])["data"]] == ["Our slides"]
    assert inspect("Our slides")["counts"] == SITE_COUNTS
    assert cli("data", "delete", "Our slides")[0] == 0
    assert not list((home / "datasets").iterdir()) and snapshot(folder) == before


def test_warnings(tmp_path):
    files = sites() | {"north/Cat/a.png": picture("green"), "south/dog/copy.png": sites()["north/dog/3.png"]}
    found = inspect(write_folder(tmp_path / "data", files))
    assert found["duplicates"] == [["north/dog/3.png", "south/dog/copy.png"]]
    tiny, lonely, capitals, duplicates = found["warnings"]
    assert (
        "Tiny" in tiny
        and "only one site: “Cat”" in lonely
        and "capitals" in capitals
        and "1 picture" in duplicates
    )


def test_grey_images_have_one_channel(tmp_path):
    files = {
        name: encoded(Image.new("L", (30 + len(name), 20), 9 * place)) for place, name in enumerate(sites())
    }
    assert open_dataset(inspect(write_folder(tmp_path / "data", files))["id"]).channels == 1


def test_confounding_is_cramers_v_and_ignores_chance():
    rng = np.random.default_rng(0)
    large = rng.integers(1000, 9000, (3, 5))
    assert cramers_v(large) == pytest.approx(association(large), abs=1e-3)
    assert cramers_v(np.eye(3, dtype=int) * 50) == pytest.approx(1)
    assert np.median([cramers_v(rng.poisson(5, (4, 7))) for _ in range(50)]) < 0.05
