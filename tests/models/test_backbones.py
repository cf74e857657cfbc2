import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision

from sda_lab import LabError, compare, select
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.training import backbones, feed, pretrained
from sda_lab.core.training.backbone import skeleton
from sda_lab.core.training.features import Extractor
from tests.files import picture
from tests.planted import tinted_digits

CPU = torch.device("cpu")


def load(name, side=64):
    return backbones.load(pretrained.find(str(name)), side)


def normalised(images):
    return torchvision.transforms.functional.normalize(images, **backbones.IMAGENET)


@torch.no_grad()
def test_features_are_those_of_the_libraries_own_loaders(folders):
    import timm
    import transformers

    images = torch.rand(2, 3, 56, 56, generator=torch.Generator().manual_seed(0))
    reference = transformers.AutoModel.from_pretrained(folders / "dinov2")(normalised(images)).pooler_output
    torch.testing.assert_close(load(folders / "dinov2", 56)(images), reference)
    tokens = transformers.AutoModel.from_pretrained(folders / "dinov2")(normalised(images)).last_hidden_state
    with_patches = backbones.load(pretrained.find(str(folders / "dinov2")).but(with_patches=True), 56)
    torch.testing.assert_close(with_patches(images), torch.cat([reference, tokens[:, 1:].mean(1)], dim=1))
    network = timm.create_model(f"local-dir:{folders / 'test_resnet'}", pretrained=True, num_classes=0).eval()
    colours = {key: network.pretrained_cfg[key] for key in ("mean", "std")}
    reference = network(torchvision.transforms.functional.normalize(images, **colours))
    torch.testing.assert_close(load(folders / "test_resnet", 56)(images), reference)


@pytest.mark.parametrize("name", ["test_resnet", "test_vit", "dinov2", "vit", "resnet"])
def test_a_blueprint_rebuilds_the_backbone_at_any_size_and_takes_grey(name, folders):
    original = load(folders / name)
    rebuilt = skeleton(original.blueprint, 64)
    rebuilt.load_state_dict(original.state_dict())
    grey = torch.rand(2, 1, 40, 40)
    torch.testing.assert_close(rebuilt(grey), original(grey.repeat(1, 3, 1, 1)))


def test_alexnet_takes_torchvisions_weights(tmp_path, monkeypatch):
    torch.manual_seed(0)
    stand_in = torchvision.models.alexnet().eval()
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    file = tmp_path / "hub" / "checkpoints" / Path(torchvision.models.AlexNet_Weights.DEFAULT.url).name
    file.parent.mkdir(parents=True)
    torch.save(stand_in.state_dict(), file)
    pictures = torch.rand(1, 3, 227, 227)
    torch.testing.assert_close(
        stand_in.classifier[-1](load("alexnet", 227)(pictures)), stand_in(normalised(pictures))
    )
    file.unlink()


def test_pickled_weights_are_never_opened(folders, tmp_path):
    shutil.copy(folders / "dinov2" / "config.json", tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"cos\nabort\n(tR.")
    with pytest.raises(LabError, match="can run code"):
        select("rotated-mnist", model=tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"junk")
    with pytest.raises(LabError, match="Cannot use"):
        select("rotated-mnist", model=tmp_path)


def test_one_backbone_at_two_sides_holds_its_weights_once(folders):
    model, images = pretrained.find(str(folders / "dinov2")), torch.rand(2, 3, 28, 28)
    small, large = (backbones.shared(model, side, CPU) for side in (28, 42))
    assert small.body is large.body
    for backbone, side in ((small, 28), (large, 42)):
        torch.testing.assert_close(backbone(images), load(folders / "dinov2", side)(images))


@pytest.mark.steps(60)
@pytest.mark.usefixtures("no_graph")
def test_features_are_computed_once_for_all_seeds_folds_and_runs(folders, images, home, monkeypatch):
    computed, compute = [], Extractor._compute

    def counted(extractor, block, share):
        if extractor.folder.name == "features":
            computed.extend((block.key, row) for row in block.images.rows)
        return compute(extractor, block, share)

    monkeypatch.setattr(Extractor, "_compute", counted)
    settings = {"model": folders / "test_resnet", "size": 32, "candidates": "hue,vflip", "rule": "paper"}
    found = select(images, seeds=2, **settings)
    assert (found["selected"], found["folds"], found["chance"]) == (["hue"], 3, 0.5)
    assert len(computed) == len(set(computed)) == (looks := 3 * len(list(images.glob("*/*/*"))))
    # With one candidate, no tie can join two into a recipe that has yet to be looked at.
    compare(images, seeds=3, **settings | {"candidates": "hue"})
    assert len(computed) == looks

    (damaged,) = home.rglob(f"{computed[0][0]}.npz")
    content = bytearray(damaged.read_bytes())
    content[len(content) // 2] ^= 1
    damaged.write_bytes(content)
    select(images, seeds=4, **settings)
    assert sorted(computed[looks:]) == sorted(one for one in computed[:looks] if one[0] == computed[0][0])


@pytest.mark.steps(20)
@pytest.mark.usefixtures("no_graph")
def test_a_copy_of_a_model_in_another_folder_gives_the_same_result(folders, images, tmp_path):
    copy = shutil.copytree(folders / "test_resnet", tmp_path / "copy", copy_function=shutil.copy)
    first, second = (
        select(images, model=model, size=32, candidates="hue", rule="paper", seeds=2)["candidates"]
        for model in (folders / "test_resnet", copy)
    )
    assert first == second


@pytest.mark.steps(20)
@pytest.mark.usefixtures("no_graph")
def test_a_held_out_domain_has_no_say_in_its_own_selection(folders, images):
    (images / "white" / "one").mkdir(parents=True)

    def selection(colour):
        for number in range(10 + len(colour)):
            (images / "white" / "one" / f"{number}.png").write_bytes(picture(colour, number, (40, 40)))
        found = compare(
            images, hold_out="white", model=folders / "resnet", size=32, candidates="hue,scale", seeds=2
        )
        return found["selections"]

    first = selection("white")
    assert first == selection("darkblue") and first[0]["folds"] == 3


@pytest.mark.steps(20)
@pytest.mark.usefixtures("no_graph")
def test_quick_says_that_it_samples(folders, images):
    notes = select(
        images, model=folders / "resnet", size=32, images_per_domain=20, candidates="hue", seeds=1
    )["notes"]
    assert "frozen at 32 pixels" in notes[0] and "at most 20 to select" in notes[1]


def test_images_too_many_to_hold_are_fed_the_same(monkeypatch):
    pool, rows = tinted_digits(10).pool, torch.tensor([7, 2, 29])
    resident = feed.ImageFeed(pool, pool.labels, [Recipe()], 16, CPU)
    monkeypatch.setattr(feed, "RESIDENT_BYTES", 0)
    streamed = feed.ImageFeed(pool, pool.labels, [Recipe()], 16, CPU)
    assert np.array_equal(streamed.inputs(rows), resident.inputs(rows))
