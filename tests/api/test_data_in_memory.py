import json

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset, IterableDataset, Subset, TensorDataset
from torchvision.datasets import ImageFolder

import sda_lab
from sda_lab import LabError
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.imports import library
from tests.api import sites

IMAGES, LABELS, DOMAINS = sites.arrays(each=4, tints=sites.PLAIN)
TENSORS = torch.from_numpy(IMAGES).permute(0, 3, 1, 2)
NUMBERS = np.array([sites.CLASSES.index(label) for label in LABELS])
QUICKLY = {"rule": "paper", "candidates": "hue", "seeds": 1}


class Samples(Dataset):
    """Like many, it does not raise an IndexError at its end."""

    def __init__(self, sample):
        self.sample = sample

    def __len__(self):
        return len(IMAGES)

    def __getitem__(self, place):
        return self.sample(place % len(IMAGES))


class Stream(IterableDataset):
    def __iter__(self):
        return zip(IMAGES, LABELS, DOMAINS, strict=True)


def by_domain(make):
    return {name: make(name == DOMAINS) for name in sites.PLAIN}


FORMS = {
    "bytes, channels last": lambda *_: (IMAGES, LABELS, DOMAINS),
    "a list of the three": lambda *_: [IMAGES, LABELS.tolist(), pd.Series(DOMAINS, dtype="category")],
    "float tensors": lambda *_: ((TENSORS / 255).requires_grad_(), LABELS, DOMAINS),
    "half floats": lambda *_: ((IMAGES / 255).astype(np.float16), LABELS[:, None], DOMAINS),
    "Pillow images": lambda *_: ([Image.fromarray(one).convert("RGBA") for one in IMAGES], LABELS, DOMAINS),
    "dict": lambda *_: {
        "X": TENSORS,
        "y": NUMBERS,
        "site": DOMAINS,
        "classes": sites.CLASSES,
    },
    "frame of arrays": lambda *_: pd.DataFrame({"image": [*IMAGES], "label": LABELS, "hospital": DOMAINS}),
    "frame of paths": lambda _, paths: pd.DataFrame({"path": paths, "dx": LABELS, "domain": DOMAINS})[::-1],
    "list of paths": lambda _, paths: ([*map(str, paths)], LABELS, DOMAINS),
    "Dataset of tuples": lambda *_: Samples(lambda at: (TENSORS[at] / 255, LABELS[at], DOMAINS[at])),
    "Dataset of dicts": lambda *_: Samples(
        lambda at: {"pixels": IMAGES[at], "path": "gone.png", "label": LABELS[at], "domain": DOMAINS[at]}
    ),
    "IterableDataset": lambda *_: Stream(),
    "arrays by domain": lambda *_: by_domain(lambda own: (IMAGES[own], LABELS[own])),
    "samples by domain": lambda *_: by_domain(lambda own: [*zip(IMAGES[own], LABELS[own], strict=True)]),
    "ImageFolders": lambda folder, _: {
        name: Subset(ImageFolder(folder / name), range(8)) for name in sites.PLAIN
    },
}


@pytest.fixture
def written(tmp_path):
    return tmp_path / "sites", sites.write_folder(tmp_path / "sites", IMAGES, LABELS, DOMAINS)


def fingerprint(data, **options):
    """It covers the pixels, their order and all names, and is all that a trial knows of its data."""
    return open_dataset(sda_lab.inspect(data, **options)["id"]).fingerprint


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_data_set_that_the_folder_gives(form, written):
    assert fingerprint(FORMS[form](*written)) == fingerprint(written[0])


def test_results_are_those_of_the_folder(tmp_path, monkeypatch):
    data = sites.arrays(tints=sites.PLAIN)
    sites.write_folder(tmp_path / "sites", *data)
    found = []
    for place, given in enumerate((data, tmp_path / "sites")):
        monkeypatch.setenv("SDA_LAB_HOME", str(tmp_path / f"home-{place}"))
        found.append((sda_lab.select(given, **QUICKLY)["candidates"], sda_lab.audit(given)))
    assert found[0] == found[1] and found[0][1]["groups"]


def test_the_same_data_is_kept_once_and_changed_data_apart(written):
    first = sda_lab.inspect((IMAGES, LABELS, DOMAINS))["id"]
    assert sda_lab.inspect((TENSORS / 255, LABELS.tolist(), DOMAINS))["id"] == first
    changed = IMAGES.copy()
    changed[-1, -1, -1, -1] += 1
    others = [(changed, LABELS, DOMAINS), (IMAGES, LABELS[::-1], DOMAINS), (written[1], LABELS, DOMAINS)]
    assert len({first, *(sda_lab.inspect(one)["id"] for one in others * 2)}) == len(library.entries()) == 4


def test_a_changed_file_of_a_frame_is_read_again_and_a_missing_one_is_skipped(written):
    paths = written[1]
    before = fingerprint((paths, LABELS, DOMAINS))
    Image.new("RGB", (16, 16)).save(paths[0])
    assert fingerprint((paths, LABELS, DOMAINS)) != before
    paths[1].unlink()
    assert [one["file"] for one in sda_lab.inspect((paths, LABELS, DOMAINS))["skipped"]] == [
        paths[1].as_posix()
    ]


def test_numbers_rows_of_marks_groups_and_gaps():
    marks = TensorDataset(TENSORS, torch.eye(2)[NUMBERS], torch.arange(24) % 3)
    assert fingerprint(marks) == fingerprint((IMAGES, NUMBERS * 1.0, np.arange(24) % 3))
    frame = pd.DataFrame(
        {"scan": [*IMAGES], "label": pd.array([None, *NUMBERS[1:]], "Int64"), "who": np.arange(24) // 2}
    )
    found = sda_lab.inspect(
        frame, image_column="scan", domain_column="none", group_column="who", rename_class="0=no"
    )
    assert (found["images"], found["classes"]) == (23, ["1", "no"])
    assert found["skipped"] == [{"file": "00", "reason": "It has no label."}]
    assert len(open_dataset(found["id"]).imported.group_names) == 12


def test_deep_and_grey_images_are_read_as_an_npz_of_them_is(tmp_path):
    order = np.lexsort((LABELS, [f"{name}/" for name in DOMAINS]))
    for place, images in enumerate(
        (IMAGES[..., 0] * np.uint16(16), np.concatenate([IMAGES, IMAGES], axis=3))
    ):
        fields = {"images": images[order], "labels": LABELS[order], "domains": DOMAINS[order]}
        np.savez(tmp_path / f"{place}.npz", **fields)
        assert fingerprint(fields, bands="3,2,1") == fingerprint(tmp_path / f"{place}.npz", bands="3,2,1")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (IMAGES, "no labels"),
        ({"a": IMAGES, "b": IMAGES}, "column of the data that holds the picture"),
        ({"a": IMAGES}, "column of the data that holds the class"),
        ((IMAGES, LABELS[1:], DOMAINS), "23 labels for 24 images"),
        ((IMAGES * 1.0, LABELS, DOMAINS), "image 0.*Divide all"),
        ((TENSORS / 128 - 1, LABELS, DOMAINS), "normalised"),
        ((IMAGES * np.nan, LABELS, DOMAINS), "not numbers"),
        ((IMAGES.reshape(24, -1), LABELS, DOMAINS), "Reshape"),
        ((IMAGES[:, :3, :3], LABELS, DOMAINS), "which axis"),
        ((np.zeros((24, 8, 16, 16), np.uint8), LABELS, DOMAINS), "which axis"),
        ((IMAGES, np.linspace(0, 1, 24), DOMAINS), "Labels name classes"),
        ((IMAGES, np.ones((24, 2)), DOMAINS), "several values"),
        ((IMAGES, LABELS, "Lyon"), "one for each image"),
        ((IMAGES[:0], [], []), "no images"),
        ((["gone.png"] * 24, LABELS, DOMAINS), "None of the paths"),
        (([*IMAGES[1:], "a.png"], LABELS, DOMAINS), "all as paths"),
        (
            pd.DataFrame({"image": [*IMAGES], "label": LABELS, "town": DOMAINS}),
            "column of the data that holds the site.*town",
        ),
        ({"train": Stream()}, "“train”.*several domains"),
        (DataLoader(Stream()), r"\.dataset"),
        (Samples(lambda at: IMAGES[at]), "Sample 0"),
        (None, "NoneType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_is_refused_with_its_cause_and_leaves_nothing(data, words, home):
    with pytest.raises(LabError, match=words):
        sda_lab.select(data)
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_a_dataset_that_augments_is_warned_of():
    with pytest.warns(UserWarning, match="other images each time"):
        sda_lab.inspect(Samples(lambda at: (torch.rand(3, 16, 16), LABELS[at], DOMAINS[at])))


def test_an_audit_takes_predictions_in_the_order_of_the_images():
    said = np.where(DOMAINS == "photo", "down", LABELS)
    frame = pd.DataFrame({"file": range(24), "prediction": said})
    for predictions in (said, frame, dict(enumerate(said))):
        groups = sda_lab.audit((IMAGES, LABELS, DOMAINS), predictions=predictions)["groups"]
        assert [(one["domain"], one["label"]) for one in groups if one["accuracy"] < 1] == [
            ("photo", "across")
        ]


class Untouchable:
    def __getattr__(self, name):
        pytest.fail(f"a new site’s label was asked for {name}")


def test_new_images_are_labelled_in_their_order_and_their_own_labels_are_never_read(tmp_path):
    data, (new, truth, _) = sites.arrays(), sites.arrays(each=6, seed=1, tints={"new": (0.8, 0.8, 0.5)})
    found = sda_lab.label(data, (new, Untouchable()), checked={3: truth[3]}, model="scratch", **QUICKLY)
    assert [int(one["file"]) for one in found["predictions"]] == [*range(12)]
    assert [one["label"] for one in found["predictions"]] == truth.tolist()
    assert found["predictions"][3]["remark"] == "checked" and json.loads(json.dumps(found)) == found
    assert "Confidence" in found._repr_html_()

    (tmp_path / "new").mkdir()
    paths = [tmp_path / "new" / f"{place:02}.png" for place in range(len(new))]
    for path, image in zip(paths, new, strict=True):
        Image.fromarray(image).save(path)
    forms = [
        tmp_path / "new",
        pd.DataFrame({"path": paths, "label": "wrong"}),
        torch.from_numpy(new).permute(0, 3, 1, 2) / 255,
        [(image, Untouchable()) for image in new],
        [{"image": image, "label": Untouchable()} for image in new],
        {"images": new, "labels": Untouchable()},
    ]
    answers = [
        [(one["label"], one["confidence"]) for one in sda_lab.predict(found, form)["predictions"]]
        for form in forms
    ]
    assert all(one == answers[0] for one in answers) and len(answers[0]) == 12
    assert len(sda_lab.predict(found["id"], Image.fromarray(new[0]))["predictions"]) == 1
    with pytest.raises(LabError, match="one colour image or several grey"):
        sda_lab.predict(found, new[0])
