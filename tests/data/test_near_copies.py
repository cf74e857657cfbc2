import io
import json

import numpy as np
import pytest
from PIL import Image

from sda_lab import compare, inspect
from sda_lab.core.data import near_copies
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.formats.picture import squeezed
from sda_lab.core.data.imports import cache
from sda_lab.core.data.mnist import digits
from sda_lab.core.errors import LabError
from sda_lab.core.experiments.splits import leaving_out
from tests.files import encoded, write_folder
from tests.labelling.shapes import shape

SIDE = 48
QUICK = {"methods": ["erm"], "model": "scratch", "seeds": 1, "size": 16}
CHANGES = {
    "compressed": lambda image: encoded(image, "jpeg", quality=40),
    "halved": lambda image: encoded(image.reduce(2)),
    "enlarged": lambda image: encoded(image.resize((image.width * 3 // 2, image.height * 3 // 2))),
    "both": lambda image: encoded(image.resize((image.width * 3 // 4, image.height * 3 // 4)), "jpeg"),
}


def scene(seed):
    rng = np.random.default_rng(seed)
    smooth = Image.fromarray(rng.integers(0, 256, (7, 7, 3), np.uint8)).resize((SIDE, SIDE))
    return Image.fromarray((smooth + rng.normal(0, 4, (SIDE, SIDE, 3))).clip(0, 255).astype(np.uint8))


def changed(image, how):
    return Image.open(io.BytesIO(CHANGES[how](image)))


def found_among(images, side=SIDE):
    store = np.stack([squeezed(image.convert("RGB"), side) for image in images])
    return near_copies.find(store, np.arange(len(store)), lambda _: None)


def site(name, seeds, save=encoded):
    return {f"{name}/{'ab'[seed % 2]}/{seed}.png": save(scene(seed)) for seed in seeds}


@pytest.mark.parametrize("how", CHANGES)
def test_each_planted_copy_is_found_though_the_pictures_are_searched_in_parts(how, monkeypatch):
    monkeypatch.setattr(near_copies, "PART", 64)
    originals = [*map(scene, range(300))]
    copies = [changed(image, how) for image in originals[:50]]
    assert found_among(originals + copies) == [(300 + place, place) for place in range(50)]


def test_a_crowd_of_copies_is_one_picture():
    copies = [Image.open(io.BytesIO(encoded(scene(0), "jpeg", quality=level))) for level in range(70, 100)]
    assert found_among([*copies, scene(1)]) == [(place, 0) for place in range(1, 30)]


@pytest.mark.parametrize("count", [10, 150, 3000])
def test_ones_that_look_alike_are_told_from_a_copy(count):
    images, labels = digits("train")
    ones = [*map(Image.fromarray, images[labels == 1][:count])]
    *mistaken, planted = found_among([*ones, changed(ones[3], "compressed")], 28)
    assert planted == (count, 3) and len(mistaken) <= count // 2000


def test_one_subject_with_another_grain_or_a_small_difference_is_no_copy():
    rng, plain = np.random.default_rng(0), np.asarray(shape("ring", np.random.default_rng(0), SIDE))
    grainy = [(plain + rng.normal(0, 8, plain.shape)).clip(0, 255).astype(np.uint8) for _ in range(2)]
    assert not found_among(map(Image.fromarray, grainy))
    infected = scene(0)
    infected.paste("black", (20, 20, 24, 24))
    assert not found_among([scene(0), infected])


def test_near_copies_are_reported_grouped_and_never_scored(tmp_path):
    own = site("north", range(20)) | site("south", range(20, 40)) | site("west", range(40, 60))
    copies = site("west", range(10), CHANGES["both"]) | site("south", range(10, 14), CHANGES["halved"])
    leaky = write_folder(tmp_path / "leaky", own | copies)
    found = inspect(leaky)
    assert len(found["duplicates"]) == 14 and ["north/a/0.png", "west/a/0.png"] in found["duplicates"]
    dataset = open_dataset(found["id"])
    assert len(set(dataset.pool.groups)) == 60
    (on_south,) = (one for one in leaving_out(dataset, "west") if one.domains == ("north",))
    assert {dataset.imported.files[row] for row in on_south.copies} == copies.keys()

    run = compare(leaky, hold_out="west", **QUICK)
    assert run["results"][0]["test_images"] == 20
    assert "left out of every score: 10 of “west”" in " ".join(run["notes"])
    only_copies = site("north", range(20)) | site("west", range(20), CHANGES["compressed"])
    with pytest.raises(LabError, match="Every picture of “west” is a copy"):
        compare(write_folder(tmp_path / "copies", only_copies), hold_out="west", **QUICK)


def test_a_cache_from_before_near_copies_finds_them_and_still_matches_its_runs(tmp_path):
    files = site("north", range(4)) | site("west", range(2), CHANGES["compressed"])
    folder = open_dataset(inspect(write_folder(tmp_path / "data", files))["id"]).imported.folder
    about = json.loads((folder / "about.json").read_text())
    del about["near_copies"]
    (folder / "about.json").write_text(json.dumps(about))
    dataset = cache.load(folder)
    assert dataset.copies_of(["north"], ["west"]) == (4, 5)
    assert dataset.fingerprint != about["fingerprint"] and dataset.has_images_of(about["fingerprint"])
