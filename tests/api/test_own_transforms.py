import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np
import pytest
import torch
from torchvision import transforms as v1
from torchvision.transforms import v2

import sda_lab
from sda_lab import LabError
from sda_lab.core.augment import own
from sda_lab.core.augment.apply import augment
from sda_lab.core.augment.catalogue import OWN_AT_HAND
from sda_lab.core.augment.fingerprint import fingerprint
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import launch, store
from sda_lab.core.selection.rules import RULES
from sda_lab.core.training.devices import seeded
from sda_lab.core.training.plan import Plan
from tests.api import sites

IMAGES = torch.rand(6, 3, 16, 16, generator=torch.Generator().manual_seed(0)).mul(255).round() / 255


def applied(transform, images=IMAGES, seed=0, side=16):
    recipe = Recipe.parse(own.adopt(transform, "mine", side, images.shape[1]))
    return augment(images, recipe, torch.Generator().manual_seed(seed))


def shuffled(image):
    return image[torch.randperm(3)]


@pytest.mark.parametrize(
    "transform",
    [
        v2.RandomHorizontalFlip(1),
        v1.Compose([v1.RandomHorizontalFlip(1), v1.ToTensor()]),
        lambda image: image.transpose(0),  # This is Pillow's flip, and an error on a tensor.
        lambda array: array[:, ::-1],
        np.fliplr,
        partial(torch.flip, dims=[2]),
    ],
)
@pytest.mark.parametrize("channels", [3, 1])
def test_a_transform_gets_the_form_of_image_that_it_takes(transform, channels):
    torch.testing.assert_close(applied(transform, IMAGES[:, :channels]), IMAGES[:, :channels].flip(3))


def test_a_size_in_pixels_is_that_of_the_data_set_and_other_shapes_are_brought_back():
    torch.testing.assert_close(applied(partial(torch.roll, shifts=6, dims=2), side=48), IMAGES.roll(2, 3))
    assert applied(v2.Compose([v2.RandomCrop(40), v2.Grayscale()]), side=48).shape == IMAGES.shape


def test_a_seed_settles_all_three_generators_and_leaves_them_as_they_were():
    def dimmed(image):
        return image * torch.rand(()) * np.random.rand() * random.random()

    def states():
        return torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()

    before, ones = states(), torch.ones(6, 3, 16, 16)
    first = applied(dimmed, ones)
    assert states() == before and len(first[:, 0, 0, 0].unique()) == 6
    torch.rand(3), np.random.rand(), random.random()
    assert torch.equal(applied(dimmed, ones), first) and not torch.equal(applied(dimmed, ones, 1), first)
    with pytest.warns(UserWarning, match="one seed will not give one result"):
        applied(lambda image: image * np.random.default_rng().random())


def test_a_transform_waits_while_a_training_draws_from_the_global_generator():
    recipe = Recipe.parse(own.adopt(shuffled, "mine", 16, 3))
    with ThreadPoolExecutor() as pool, seeded(0, torch.device("cpu")):
        augmenting = pool.submit(augment, IMAGES, recipe, torch.Generator())
        assert wait([augmenting], timeout=0.3).not_done
        augment(IMAGES, recipe, torch.Generator())  # The training itself may call one.
    assert augmenting.result().shape == IMAGES.shape


SOURCE = """
import torch
from torchvision.transforms import v2
RARELY, JITTER = 0.0001, v2.ColorJitter(hue=0.1)
def helper(image, by=2):
    return image / by
class Mine(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.tensor([1.0, 3.0]))
    def forward(self, image):
        if torch.rand(()) < RARELY and len(image) in {1, "a", "b"}:
            return (lambda: helper(JITTER(image)) * self.gain[1] + 0.25)()
        return image
transform = v2.Compose([Mine()])
"""


def defined(source):
    exec(source, namespace := {"__name__": "__main__"})
    return namespace["transform"]


def test_a_change_that_hardly_ever_shows_gives_another_name():
    changes = [
        ("0.0001", "0.0002"),
        ("hue=0.1", "hue=0.2"),
        ("by=2", "by=3"),
        ("/ by", "* by"),
        ("3.0", "4.0"),
        ("0.25", "0.5"),
    ]
    sources = [SOURCE, f"\n\n{SOURCE}", *(SOURCE.replace(*change) for change in changes)]
    names = [own.adopt(defined(source), "mine", 16, 3) for source in sources]
    assert names[0] == names[1] and len(set(names)) == 1 + len(changes)


def test_a_transform_has_the_same_fingerprint_in_another_process():
    imports = "from sda_lab.core.augment.fingerprint import fingerprint"
    script = "\n".join([SOURCE, imports, "print(fingerprint(transform).hex())"])
    there = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert there.strip() == fingerprint(defined(SOURCE)).hex()


def test_a_text_does_not_stand_for_a_transform_that_was_changed_in_place():
    jitter = v2.ColorJitter(hue=0.1)
    name = own.adopt(jitter, "mine", 16, 3)
    jitter.hue = (-0.4, 0.4)
    with pytest.raises(LabError, match="has changed since"):
        sda_lab.compare(sites.arrays(), recipe=name)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"candidates": v2.Normalize([0.5] * 3, [0.5] * 3)}, "Leave out any Normalize"),
        ({"candidates": [v2.ColorJitter]}, "is a class"),
        ({"candidates": {"<odd>": lambda image: 1 / 0}}, "“odd” must take one image.*ZeroDivisionError"),
        ({"candidates": [lambda image: None]}, "NoneType"),
        ({"candidates": [lambda image: image * np.nan]}, "not numbers"),
        ({"candidates": ["hue", 3]}, "Cannot use 3"),
        ({"candidates": [shuffled], "scheduler": "tcp://127.0.0.1:1"}, "cluster’s workers cannot"),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(settings, words):
    with pytest.raises(LabError, match=words):
        sda_lab.select(sites.arrays(each=3), **settings)
    assert not store.newest_first()


@pytest.fixture
def briefly(monkeypatch):
    """A transform is called image by image, so these trainings are cut short."""
    monkeypatch.setattr(Plan, "epochs_for", lambda plan, images: 8)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_selects_the_transform_that_hides_the_sites(rule, briefly):
    candidates = iter(["hflip", shuffled, {"Näher": lambda image: image}])
    found = sda_lab.select(sites.arrays(each=20), candidates=candidates, rule=rule, seeds=1, model="scratch")
    # On so few images, luck can add the transform that changes nothing.
    assert [name.split("-")[:2] for name in found["selected"] if "näher" not in name] == [["own", "shuffled"]]
    assert "your shuffled" in found["verdict"].lower() and "Your näher" in found._repr_html_()
    assert sorted(found.transform(IMAGES[0]).tolist()) == sorted(IMAGES[0].tolist())


def test_a_run_opens_where_its_transform_is_absent_and_only_resuming_is_refused(
    briefly, monkeypatch, cli, tmp_path
):
    calls = open(os.devnull, "w")  # noqa: SIM115, PTH123 - no pickle could hold it

    def compared(gain):
        def dimmed(image):
            calls.write("")
            return shuffled(image) * gain

        options = {"hold_out": "site", "rule": "paper", "seeds": 1, "candidates": [dimmed]}
        found = sda_lab.compare(sites.arrays(), methods="sda", **options)
        return found, store.get(found["id"]).report.folds[0].trainings[0].trials

    with calls:
        (found, trials), again, changed = compared(1), compared(1), compared(0.9)
        assert trials == again[1] != changed[1]
        monkeypatch.setenv("SDA_LAB_HOME", str(tmp_path / "other"))
        elsewhere = compared(1)[0]
    # The graph names the data set, which has another id there.
    assert elsewhere["results"] == found["results"]
    assert str(elsewhere["selections"]).replace(elsewhere["spec"]["data"], found["spec"]["data"]) == str(
        found["selections"]
    )

    OWN_AT_HAND.clear()
    run = store.get(elsewhere["id"])
    assert json.loads(cli("runs", "show", run.id, "--json")[1]) == elsewhere and run.id in cli("runs")[1]
    assert all(words in page.of_run(run) for words in ("Your dimmed", "No command can repeat"))
    bundled = json.dumps(bundle.of_run(run))
    assert run.spec.data not in bundled
    assert store.get(bundle.open_file(bundled.encode())).spec.but(data=run.spec.data) == run.spec
    assert cli("runs", "model", run.id, "--output", tmp_path / "model.zip")[0] == 0
    assert len(sda_lab.predict(run.id, sites.arrays(each=1))["predictions"]) == 6
    store.move(run.id, ["finished"], "cancelled")
    for resume in (launch.resubmit, launch.resume_here):
        with pytest.raises(LabError, match="“Your dimmed” is a transform that was given in Python"):
            resume(run.id)
