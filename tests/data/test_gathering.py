"""Unlabelled pictures that come in several archives, or in archives and loose."""

import io

import numpy as np
import pytest

from sda_lab import LabError
from sda_lab.core import hosting
from sda_lab.core.data.formats.view import View
from sda_lab.core.data.unlabelled import open_pictures
from tests.files import picture, write_folder, write_tar, write_zip


def greys(*levels):
    return {f"{number}.png": picture((level,) * 3) for number, level in enumerate(levels)}


def arrays(*levels):
    content = io.BytesIO()
    np.savez(content, images=np.uint8([np.full((8, 8), level) for level in levels]))
    return content.getvalue()


def read(path, places=None):
    """Gives each picture's level by its name, and the reasons for what was left out."""
    with open_pictures(path, is_upload=True) as pictures:
        (batch,) = pictures.batches(8, View(), places)
        return dict(zip(batch.files, batch.pixels[:, 0, -1, -1].tolist(), strict=True)), dict(
            pictures.skipped
        )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "new").mkdir()
    return tmp_path / "new"


@pytest.mark.parametrize("loose", [{}, {"0.png": 50}])
def test_every_archive_is_read_though_their_files_have_the_same_names(loose, folder):
    write_folder(folder, greys(*loose.values()))
    write_zip(folder / "a.zip", greys(10, 20))
    write_tar(folder / "b.tar.gz", greys(30))
    write_zip(folder / "c.ZIP", {"c.npz": arrays(40)})
    expected = loose | {"a.zip/0.png": 10, "a.zip/1.png": 20, "b.tar.gz/0.png": 30, "c.ZIP/row 1": 40}
    assert read(folder) == (expected, {})
    assert read(folder, [1, 3])[0] == dict([*expected.items()][1:4:2])


@pytest.mark.parametrize("start", ["", "a"])
def test_an_archive_that_was_unpacked_where_it_lies_is_not_counted_twice(start, folder):
    write_zip(folder / "a.zip", greys(10, 20))
    write_folder(folder / start, greys(10, 20))
    assert [*read(folder)[0].values()] == [10, 20]


def test_whatever_may_hold_pictures_and_is_not_read_is_listed(folder, tmp_path):
    inner = write_zip(tmp_path / "inner.zip", greys(10)).read_bytes()
    write_folder(folder, greys(50) | {"cut.zip": inner[:40], "other.7z": b"7z", "more.npz": arrays(40)})
    outer = write_zip(folder / "outer.zip", greys(20) | {"inner.zip": inner})
    found, skipped = read(folder)
    assert found == {"0.png": 50, "outer.zip/0.png": 20}
    assert {*skipped} == {"cut.zip", "other.7z", "more.npz", "outer.zip/inner.zip"}
    assert "damaged" in skipped["cut.zip"] and [*read(outer)[1]] == ["inner.zip"]


def test_archives_that_all_fail_give_the_reason(folder):
    with pytest.raises(LabError, match=r"a\.zip is not a zip"):
        read(write_folder(folder, {"a.zip": b"cut", "b.zip": b"short"}))


@pytest.mark.parametrize(
    ("limit", "cause"), [({"max_images": 3}, "There are 4 pictures"), ({"max_megabytes": 1}, "Unpacked")]
)
def test_a_visitors_limits_hold_for_all_archives_together(limit, cause, folder, monkeypatch):
    monkeypatch.setenv(hosting.SHARED_VARIABLE, hosting.Limits(**limit).model_dump_json())
    monkeypatch.setattr(hosting, "_identify", lambda: "ann")
    files = greys(10, 20) | {"notes.bin": bytes(3 * 2**20)}
    write_zip(folder / "a.zip", files)
    assert len(read(folder)[0]) == 2
    write_zip(folder / "b.zip", files)
    with pytest.raises(LabError, match=cause):
        read(folder)


@pytest.mark.parametrize(
    ("table", "cause"),
    [(b"file\n0.png", "Write the folders"), (b"file\n7.png", "No row"), (b"file\n\x81", "Save it as")],
)
def test_a_new_sites_table_is_refused_without_a_flag_that_only_data_sets_have(table, cause, folder):
    write_folder(folder, {"a/0.png": picture("red"), "b/0.png": picture("blue"), "t.csv": table})
    with pytest.raises(LabError, match=cause) as refusal:
        read(folder / "t.csv")
    assert "--" not in str(refusal.value)
