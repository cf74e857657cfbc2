"""A cache is the only copy of pictures that have gone, whatever they leave behind."""

import shutil

import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data.imports import library
from sda_lab.core.data.imports.source import Reading
from sda_lab.core.runs import disk_use
from tests.files import SITE_COUNTS, sites, write_folder, write_zip


@pytest.fixture
def drive(tmp_path):
    return write_folder(tmp_path / "drive", sites())


def unplug(drive):
    shutil.rmtree(drive)
    drive.mkdir()


def table_of(drive):
    rows = "".join(f"{drive / name},{name[:5]},{name[6:9]}\n" for name in sites())
    (table := drive.with_name("t.csv")).write_text(f"path,domain,label\n{rows}")
    return table


def links_to(drive):
    for name in sites():
        (link := drive.with_name("links") / name).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(drive / name)
    return drive.with_name("links")


@pytest.mark.parametrize("source", [lambda drive: drive, table_of, links_to])
@pytest.mark.parametrize("left", [{}, {".DS_Store": b"", "north/notes.md": b"x"}])
def test_pictures_on_an_unplugged_drive_are_gone_and_their_cache_is_kept(drive, source, left):
    name = inspect(path := source(drive))["id"]
    unplug(drive)
    write_folder(drive, left)
    assert disk_use.clear() == 0
    for found in (inspect(name), inspect(path)):
        assert found["counts"] == SITE_COUNTS and "no longer there" in found["warnings"][-1]
    write_folder(drive, sites())
    assert disk_use.clear() > 0 and "no longer there" not in str(inspect(name)["warnings"])


def test_clearing_spares_a_cache_of_which_a_part_has_gone_or_whose_archive_is_damaged(drive, tmp_path):
    inspect(drive), inspect(archive := write_zip(tmp_path / "a.zip", sites()))
    shutil.rmtree(drive / "south")
    archive.write_bytes(b"")
    assert disk_use.clear() == 0


def test_a_wrong_reading_is_not_taken_for_missing_files(drive):
    name = inspect(table_of(drive))["id"]
    library.read_anew(library.get(name), Reading(label_column="colour"))
    with pytest.raises(LabError, match="colour"):
        inspect(name)
