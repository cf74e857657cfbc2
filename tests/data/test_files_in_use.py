"""Rebuilding, deleting and clearing, where an open or mapped file can be neither replaced nor deleted."""

import gc
import io
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from sda_lab import inspect
from sda_lab.core import paths
from sda_lab.core.data import holds, uploading
from sda_lab.core.data import sites as new_sites
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.data.imports import library, opening
from sda_lab.core.data.imports.source import Reading
from sda_lab.core.runs import disk_use, leftovers
from tests.data import windows
from tests.files import SITE_COUNTS, picture, sites, write_folder, write_zip


@pytest.fixture(autouse=True)
def like_windows(monkeypatch):
    if sys.platform == "linux":
        windows.imitate(monkeypatch.setattr)
    elif sys.platform != "win32":
        pytest.skip("this system neither refuses nor tells which files are mapped")
    # Unmapping collects garbage, which is slow if it must look through all that PyTorch has loaded.
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "slides", sites())


@contextmanager
def mapped_by_another_process(file):
    script = (
        "import mmap, sys; file = open(sys.argv[1], 'rb');"
        "held = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ); file.close(); print(); sys.stdin.read()"
    )
    command = [sys.executable, "-u", "-c", script, file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield


def pixel_files(home):
    return [*home.rglob("pixels")]


def test_deleting_an_upload_that_this_process_has_read_leaves_nothing(home):
    entry = uploading.accept([("a.zip", io.BytesIO(write_zip(io.BytesIO(), sites()).getvalue()))], quietly)
    assert inspect(entry.id)["images"] == 10
    library.delete(entry)
    assert not [*(home / "datasets").iterdir()]


def test_a_deleted_data_set_is_gone_at_once_and_its_pixels_go_when_nobody_maps_them(folder, home, cli):
    name = inspect(folder)["id"]
    (pixels,) = pixel_files(home)
    with mapped_by_another_process(pixels):
        assert cli("data", "delete", name)[0] == 0 and library.entries() == []
        leftovers.sweep()
        assert [one for one in (home / "datasets").rglob("*") if one.is_file()] == [pixels]
    leftovers.sweep()
    assert not [*(home / "datasets").iterdir()]


@pytest.mark.parametrize("event", ["cleared", "damaged", "changed", "read another way and back"])
def test_a_cache_is_made_again_while_a_page_shows_the_old_one(event, folder, home):
    name = inspect(folder)["id"]
    shown = open_dataset(name)
    before = shown.pool.pixels().copy()
    if event == "cleared":
        disk_use.clear()
    elif event == "damaged":
        (shown.imported.folder / "rows.npy").write_bytes(b"")
    elif event == "changed":
        (folder / "north/cat/0.png").write_bytes(picture("green"))
    else:
        library.read_anew(library.get(name), Reading(rename_class="cat=lion"))
        assert "lion" in inspect(name)["classes"]
        library.read_anew(library.get(name), Reading())

    assert inspect(name)["counts"] == SITE_COUNTS
    assert (open_dataset(name).pool.pixels() == before).all() == (event != "changed")
    assert (shown.pool.pixels() == before).all() and len(pixel_files(home)) == 2
    in_force = open_dataset(name).imported.folder
    del shown
    leftovers.sweep()
    assert library.get(name).caches == [in_force] == [open_dataset(name).imported.folder]


def test_clearing_frees_the_pixels_that_were_only_remembered(folder, home):
    inspect(folder)
    assert disk_use.clear() > 10 * 3 * 32**2 and not pixel_files(home)


def test_a_sweep_leaves_a_cache_that_is_being_made(folder):
    entry = library.for_path(folder, Reading())
    swept = []

    def sweep(*_):
        swept.extend(entry.folder.glob("cache-*/pixels"))
        leftovers.sweep()

    with holds.holding(entry.id):
        assert len(opening.open_entry(entry, sweep).pool) == 10 and swept


def test_a_new_site_is_deleted_and_kept_again_while_its_pixels_are_mapped(folder, home):
    dataset = open_dataset(inspect(folder)["id"])
    site = new_sites.keep_domain(dataset, "north", 5)
    with mapped_by_another_process(site.folder / "pixels"):
        new_sites.delete(site.id)
        assert not [*new_sites.every()]
        assert new_sites.keep_domain(dataset, "north", 5).id == site.id
    leftovers.sweep()
    assert new_sites.get(site.id).pixels.sum() == dataset.test_images("north").pixels().sum()
    with mapped_by_another_process(site.folder / "pixels"):
        new_sites.delete(site.id)
    leftovers.sweep()
    assert not [*(home / "sites").iterdir()]


def test_a_record_is_replaced_once_its_reader_has_closed_it(tmp_path, monkeypatch):
    (record := tmp_path / "entry.json").write_text("old")
    with record.open() as reader:
        monkeypatch.setattr(time, "sleep", lambda _: reader.close())
        with paths.replacing(record) as draft:
            draft.write_text("new")
        assert reader.closed and record.read_text() == "new"
