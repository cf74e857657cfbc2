"""Things that are not pictures to learn from, not classes, or not sites."""

import numpy as np
import pytest
from PIL import Image

from sda_lab import LabError, inspect
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.data.imports import library
from sda_lab.core.data.imports.source import Reading
from sda_lab.core.runs import labelling
from tests.data.test_exports import EXPORTS, EXTRA, FLAT, ONE_SITE, says, table
from tests.data.test_near_copies import scene
from tests.files import SITE_COUNTS, encoded, picture, sites, write_zip


def photos(pattern, start=0):
    return {name: encoded(scene(start + place)) for place, name in enumerate(sites(pattern))}


@pytest.mark.parametrize(
    ("pictures", "masks"),
    [
        ("{domain}/{label}/{number}.png", "{domain}/{label}/{number}_mask.png"),
        ("{domain}/{label}/x ({number}).jpg", "{domain}/{label}/x ({number})_mask_1.png"),
        ("{domain}/{label}/images/{number}.png", "{domain}/{label}/masks/m{number}.png"),
        ("{domain}/{label}/{number}.png", "{domain}/{label} GT/{number}.png"),
        ("{domain}/{label}/{number}.png", "{domain}/ground_truth/{number}.png"),
        ("{domain}/{label}/{number}.jpg", "{domain}/{label}/{number}.png"),
        ("images/{domain}/{label}/{number}.png", "masks/{domain}/{label}/{number}.png"),
    ],
)
def test_masks_are_left_out(pictures, masks, read):
    found = read(photos(pictures) | sites(masks))
    assert found["counts"] == SITE_COUNTS and says(found, "masks of other pictures: 10 files")


@pytest.mark.parametrize("names", [("mask", "no_mask"), ("masks", "faces"), ("with_mask", "without_mask")])
def test_photographs_of_masks_are_a_class(names, read):
    files = photos(names[0] + "/{number}.png") | photos(names[1] + "/{number}.png", 10)
    assert read(files)["counts"] == {"a": dict.fromkeys(names, 10)}


@pytest.mark.parametrize("mark", ["no_label", "Unlabeled", "NA", "NaN", "#N/A", "None"])
def test_a_mark_for_a_missing_label_is_no_class(mark, read):
    for files in (
        FLAT | EXTRA | {"t.csv": table("file,site,label", "{n},{site},{label}", f"10,north,{mark}")},
        *([sites() | {f"north/{mark}/10.png": picture("green")}] if "/" not in mark else []),
    ):
        found = read(files)
        assert found["classes"] == ["cat", "dog", *(["None"] if mark == "None" else [])]
        assert says(found, f"no class.*“{mark}”") == bool(found["unlabelled"]) == (mark != "None")
    assert "sodium" in read(files, rename_class={mark: "sodium"})["classes"]


def test_unlabelled_pictures_become_a_new_site(read):
    labels = table("file,site,label", "{n},{site},{label}", "10,north,")
    found = read(FLAT | EXTRA | {"test/x.png": picture("white"), "t.csv": labels})
    site = labelling.site_at("unlabelled", open_dataset(found["id"]), quietly)
    greens = dict(zip(site.files, site.pixels[:, 1, -1, -1], strict=True))
    assert greens == {"images/10.png": 128, "test/x.png": 255}


def test_one_picture_under_two_classes_is_trained_on_under_neither(read):
    files = photos("{domain}/{label}/{number}.png")
    copies = {
        "north/cat/-a.png": encoded(scene(50)),
        "south/dog/b.png": encoded(scene(50)),
        "north/cat/c.png": encoded(scene(51)),
        "north/dog/d.jpg": encoded(scene(51), "jpeg", quality=90),
    }
    clean = open_dataset(read(files)["id"]).pool.pixels()
    found = read(files | copies)
    assert found["counts"] == SITE_COUNTS and {one["file"] for one in found["skipped"]} == {*copies}
    assert says(found, "under two classes.*2 pictures")
    assert np.array_equal(open_dataset(found["id"]).pool.pixels(), clean)


def test_numbers_that_lost_their_zeros_are_merged(read):
    files = {
        name.replace("north/cat", "north/02").replace("cat", "2").replace("dog", "03"): one
        for name, one in sites().items()
    }
    found = read(files)
    assert found["classes"] == ["2", "03"] and says(found, "“02” and “2”, are merged")
    assert read(files, rename_class={"2": "cat"})["classes"] == ["03", "cat"]


@pytest.mark.parametrize(
    "halves",
    [
        ("train", "test"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("TrainingSet", "TestSet"),
        ("train2017", "val2017"),
    ],
)
def test_halves_are_not_sites(halves, read):
    files = {
        name.replace("north", halves[0]).replace("south", halves[1]): one for name, one in sites().items()
    }
    assert read(files)["counts"] == ONE_SITE
    assert len(read(files, domain_part="outer-folder")["counts"]) == 2


def test_halves_of_sites_join_and_an_unsorted_half_is_unlabelled(read):
    files = {
        name.replace("/", ("_train/", "_test/")[n % 2], 1): one
        for n, (name, one) in enumerate(sites().items())
    }
    assert read(files)["counts"] == SITE_COUNTS
    unsorted = {f"seg_pred/{n}.png": picture("green", n) for n in range(30)}
    found = read(sites("seg_train/{label}/{number}.png") | unsorted)
    assert found["counts"] == ONE_SITE and len(found["unlabelled"]) == 30
    trains = {
        name.replace("cat", "toy_train").replace("dog", "steam_train"): one for name, one in sites().items()
    }
    assert read(trains)["classes"] == ["steam_train", "toy_train"]


def test_white_ink_on_a_transparent_ground_stays_visible(read):
    def drawn(ink):
        image = Image.new("RGBA", (32, 32), (255, 255, 255, 0))
        image.paste(ink, (0, 0, 32, 8))
        return encoded(image)

    found = read({"north/cat/a.png": drawn("white"), "south/cat/a.png": drawn("black")})
    assert found["mean_rgb"] == {"north": [0.25] * 3, "south": [0.75] * 3}
    assert says(found, "transparent ground: 1 picture.*on black")


def test_a_reading_from_the_names_is_proposed(read):
    found = read(sites("photos/img_{domain}_{label}_{number}.png"))
    assert says(found, r"site \(“north”, “south”\).*--domain-part 2 --label-part 3") and not says(
        found, "Add pictures"
    )
    assert says(read(sites("{label}/{domain}-{number}.png")), "--domain-part 1")
    assert not says(read(sites("{label}/{label}_{number}.png")), "seem to hold")
    with pytest.raises(LabError, match=r"class \(“cat”, “dog”\).*--label-part 1"):
        read(sites("{label}.{number}.png"))


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        (sites("{domain}/{label}/{number}.png") | {"north/no_label/a.png": picture("green")}, 11),
        (sites() | {"north/cat/0_mask.png": picture("black")}, 11),
        (sites() | {"north/dog/again.png": sites()["north/cat/0.png"]}, 11),
        (FLAT | {"t.csv": table("file,site,label", "{n},{site},{label}", "0,north,dog")}, 10),
        (
            sites("{domain}/{number}.png") | {"a.json": EXPORTS["Camera Traps"]["labels/cct.json"]},
            {"a": {"north": 5, "south": 5}},
        ),
        (sites("seg_{domain}/{label}/{number}.png"), 10),
    ],
    ids=range(6),
)
def test_a_stored_data_set_keeps_its_counts_until_it_is_read_anew(files, counts, tmp_path):
    files = {name.replace("_north", "_train").replace("_south", "_test"): one for name, one in files.items()}
    path = write_zip(tmp_path / "a.zip", files)
    entry = library.save(library.for_path(path, Reading()).but(version=2))
    before = inspect(path)
    assert counts in (before["images"], before["counts"])
    library.read_anew(entry, Reading())
    assert inspect(path)["counts"] != before["counts"]
