import io
import pickle
import struct
import sys
import tarfile
import zipfile
import zlib

import numpy as np
import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data import limits
from sda_lab.core.data.catalogue import open_dataset
from tests.files import SITE_COUNTS, sites, write_folder, write_tar, write_zip

DOMAINS, LABELS = (np.array([name.split("/")[level] for name in sites()]) for level in (0, 1))
IMAGES = np.random.default_rng(0).integers(256, size=(10, 16, 16, 3), dtype=np.uint8)


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.TAR.GZ", "w:gz"), ("a.tgz", "w:gz")])
def test_a_tar_gives_what_its_folder_gives(name, mode, tmp_path):
    folder = write_folder(tmp_path / "plain", sites("{domain}é/{label}/{number}.png") | {"._x.png": b""})
    (folder / "southé/dog/hard.png").hardlink_to(folder / "southé/dog/9.png")
    (folder / "southé/dog/soft.png").symlink_to("../dog/8.png")
    with tarfile.open(tmp_path / name, mode) as archive:
        archive.add(folder, ".")
    packed, plain = inspect(tmp_path / name), inspect(folder)
    assert (packed["title"], packed["images"]) == ("a", 12)
    assert open_dataset(packed["id"]).fingerprint == open_dataset(plain["id"]).fingerprint


def test_a_tar_reaches_nothing_outside_itself(tmp_path):
    outside = write_folder(tmp_path / "private", sites()) / "north/cat/0.png"
    path = write_tar(tmp_path / "a.tar", sites("../../{domain}/{label}/{number}.png"), "w")
    with tarfile.open(path, "a") as archive:
        link = tarfile.TarInfo("north/cat/link.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
    found = inspect(path)
    assert found["counts"] == SITE_COUNTS and "not in the archive" in found["skipped"][0]["reason"]


@pytest.mark.parametrize(("mode", "kept"), [("w", 4096), ("w", 4200), ("w", 4700), ("w:gz", 400), ("w", 0)])
def test_a_tar_that_is_cut_short_is_refused(mode, kept, tmp_path):
    path = write_tar(tmp_path / "a.tar", sites(), mode)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(LabError, match="partly copied"):
        inspect(path)


def test_a_tar_past_the_limit_is_refused_from_a_header_alone(tmp_path):
    member = tarfile.TarInfo("north/cat/0.png")
    member.size = limits.MAX_BYTES + 1
    (tmp_path / "a.tar").write_bytes(member.tobuf())
    with pytest.raises(LabError, match="20 GB unpacked"):
        inspect(tmp_path / "a.tar")


def test_a_name_that_claims_gigabytes_is_not_read(tmp_path):
    member = tarfile.TarInfo("././@LongLink")
    member.type, member.size = tarfile.GNUTYPE_LONGNAME, 2**32
    (tmp_path / "a.tar").write_bytes(member.tobuf(tarfile.GNU_FORMAT))
    with pytest.raises(LabError, match="damaged"):
        inspect(tmp_path / "a.tar")


def windows_zip(path, pattern, codec, *, with_unicode_field=False):
    """zipfile would flag such names as UTF-8, so they are written under stand-ins of the same length."""
    raws = []
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sites(pattern).items():
            raws.append(raw := name.encode(codec))
            member = zipfile.ZipInfo(f"{len(raws):~>{len(raw)}}")
            if with_unicode_field:
                field = struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode()
                member.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(member, content)
    content = path.read_bytes()
    for number, raw in enumerate(raws, 1):
        content = content.replace(f"{number:~>{len(raw)}}".encode(), raw)
    path.write_bytes(content)
    return path


# In Shift-JIS, the second byte of 表 is a backslash.
@pytest.mark.parametrize(
    ("word", "codec", "encoding"),
    [("表", "cp932", "shift-jis"), ("北京", "gbk", "gbk"), ("ü", "cp850", "western")],
)
def test_windows_names_are_asked_about_only_if_they_matter(word, codec, encoding, tmp_path):
    named = {word + domain: counts for domain, counts in SITE_COUNTS.items()}
    path = windows_zip(tmp_path / "a.zip", word + "{domain}/{label}/{number}.png", codec)
    with pytest.raises(LabError, match=f"“{word}north” as {encoding}.*--encoding.*unpack"):
        inspect(path)
    assert inspect(path, encoding=encoding)["counts"] == named
    path = windows_zip(tmp_path / "b.zip", "{domain}/{label}/" + word + "{number}.png", codec)
    assert inspect(path)["counts"] == SITE_COUNTS
    path = windows_zip(
        tmp_path / "c.zip", word + "{domain}/{label}/{number}.png", codec, with_unicode_field=True
    )
    # zipfile reads that field from Python 3.12.
    assert inspect(path, encoding=encoding if sys.version_info < (3, 12) else None)["counts"] == named


def test_deflate64_is_refused_with_its_cure(tmp_path):
    path = write_zip(tmp_path / "a.zip", sites())
    path.write_bytes(path.read_bytes().replace(b"\x14\0\0\0\x08\0", b"\x15\0\0\0\x09\0"))
    with pytest.raises(LabError, match=r"Deflate64.*Unpack it and use the folder"):
        inspect(path)


def npz(path, **arrays):
    np.savez_compressed(path, **arrays)
    return path


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": IMAGES, "labels": LABELS, "domains": DOMAINS},
        {"X": IMAGES.transpose(0, 3, 1, 2) / 255, "y": LABELS.astype("S"), "site": DOMAINS},
        {"data": np.asfortranarray(IMAGES.astype(int)), "label": LABELS[:, None], "hospital": DOMAINS},
        {
            "x": IMAGES,
            "y": np.eye(2)[1 * (LABELS == "dog")],
            "classes": ["cat", "dog"],
            "sites": DOMAINS,
            "seed": 3,
        },
    ],
    ids=["plain", "as PyTorch has them", "in Fortran order", "one-hot"],
)
def test_arrays_keep_their_pixels_and_names(arrays, tmp_path):
    found = inspect(npz(tmp_path / "a.npz", **arrays))
    assert found["counts"] == SITE_COUNTS
    assert np.array_equal(open_dataset(found["id"]).pool.pixels(), IMAGES.transpose(0, 3, 1, 2))


@pytest.mark.parametrize("images", [IMAGES[..., 0], IMAGES[..., :1].repeat(16, 3)], ids=["flat", "volumes"])
def test_medmnist_is_one_site_and_says_what_can_still_be_done(images, tmp_path):
    numbers, parts = (
        (LABELS == "dog").astype(np.uint8)[:, None],
        {"train": slice(6), "val": slice(6, 8), "test": slice(8, 10)},
    )
    arrays = {
        f"{split}_{key}": one[part]
        for split, part in parts.items()
        for key, one in (("images", images), ("labels", numbers))
    }
    found = inspect(npz(tmp_path / "chestmnist.npz", **arrays))
    assert found["counts"] == {"chestmnist": {"0": 4, "1": 6}} and "sda-lab label" in found["warnings"][0]
    assert ("Stacks" in found["warnings"][-1]) == (images.ndim == 4)


def test_a_file_of_arrays_for_each_site_in_a_zip(tmp_path):
    files = {}
    for site in ("north", "south"):
        files[f"cells_{site}.npz"] = npz(
            io.BytesIO(), images=IMAGES[site == DOMAINS], labels=LABELS[site == DOMAINS]
        ).getvalue()
    assert inspect(write_zip(tmp_path / "a.zip", files))["counts"] == SITE_COUNTS


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"images": IMAGES, "labels": LABELS.astype(object)}, r"“labels”.*pickle.*astype\(str\)"),
        ({"images": np.array([IMAGES[0], None], object), "labels": [0, 1]}, "“images”.*pickle"),
        ({"images": IMAGES, "labels": np.ones((10, 3))}, "several values"),
        ({"images": IMAGES.reshape(10, -1), "labels": LABELS}, "no array of pictures"),
        ({"images": IMAGES, "labels": LABELS[:4]}, "“labels” .* 4 values for 10 pictures"),
    ],
    ids=range(5),
)
def test_arrays_that_cannot_be_used_say_why(arrays, cause, tmp_path, monkeypatch):
    path = npz(tmp_path / "a.npz", **arrays)
    monkeypatch.setattr(pickle, "load", None)
    with pytest.raises(LabError, match=cause):
        inspect(path)
