"""Whole runs on a pretend GPU, with every operation checked against what PyTorch has for an Apple GPU."""

import pytest
import torch

import sda_lab
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.experiments.methods import METHODS
from sda_lab.core.runs import local
from sda_lab.core.training import device_trial, devices, networks, stacked
from sda_lab.core.training.feed import ImageFeed
from sda_lab.core.training.loop import Trainer
from sda_lab.core.training.plan import Objective, Plan
from tests.labelling.shapes import write_site
from tests.models.pretend_gpu import DEVICE, PretendGpu, has_apple_kernel
from tests.planted import tinted_digits

PLAN = Plan(network="cnn", side=28, epochs=1, batch_size=16, learning_rate=0.01, validation_share=0.2)
IMAGES = tinted_digits(11).pool


@pytest.fixture
def gpu(monkeypatch):
    """Every device but the CPU becomes the pretend one, in whichever thread it is used."""
    pretend = PretendGpu()

    def switched_on(function):
        def call(*arguments):
            with PretendGpu(pretend.spoil) as own:
                own.used, own.lacking = pretend.used, pretend.lacking
                return function(*arguments)

        return call

    monkeypatch.setattr(devices, "resolve", lambda requested: "cpu" if requested == "cpu" else DEVICE.type)
    monkeypatch.setitem(devices.KINDS, DEVICE.type, "Apple GPU")
    monkeypatch.setattr(device_trial, "check", switched_on(device_trial.check.__wrapped__))
    monkeypatch.setattr(local, "perform_stack", switched_on(local.perform_stack))
    return pretend


@pytest.fixture
def sites(tmp_path):
    for seed, site in enumerate("abc"):
        write_site(tmp_path / "sites" / site, (8, 8), seed)
    return tmp_path / "sites"


def test_the_pretend_gpu_notices_what_an_apple_gpu_lacks():
    assert has_apple_kernel("add.Tensor") and not has_apple_kernel("fractional_max_pool2d")
    with PretendGpu() as gpu:
        ones = torch.ones(1, 1, 3, 3, device=DEVICE)
        assert ones.cpu().double().sum() == 9 and not gpu.lacking
        ones.double()
        torch.nn.functional.adaptive_avg_pool2d(ones, 2)
        with pytest.raises(AssertionError, match="mixes devices"):
            ones + torch.ones(3)
    assert len(gpu.lacking) == 2


def train(network, plan, recipes=("none",)):
    with PretendGpu() as gpu:
        feed = ImageFeed(IMAGES, IMAGES.labels, [*map(Recipe.parse, recipes)], plan.side, DEVICE)
        Trainer(network, plan, DEVICE, lambda _: None, len(recipes)).fit(feed, feed, 0, lambda _: None)
    return gpu


@pytest.mark.parametrize("name", sorted({method.algorithm for method in METHODS.values()} - {None}))
def test_each_algorithm(name, monkeypatch):
    # A tensor that is made from a list goes to the meta device unseen by the pretend GPU.
    tensor = torch.tensor
    monkeypatch.setattr(
        torch, "tensor", lambda *values, device=None, **rest: tensor(*values, **rest).to(device)
    )
    # The side is one that the algorithms' own sizes do not divide.
    plan = PLAN.but(objective=Objective(name=name, weight=1), experts=3, side=70)
    gpu = train(networks.build(plan, 3, 2), plan)
    assert "convolution_backward" in gpu.used and not gpu.lacking


@pytest.mark.parametrize("name", ["mlp", "wide-cnn", "wide-mlp", "lenet"])
def test_each_stack_of_networks(name, monkeypatch):
    # The meta device has no generator of its own, and an Apple GPU has.
    monkeypatch.setattr(Trainer, "_dropping", lambda *_: torch.enable_grad())
    plan = PLAN.but(network=name, optimiser="nesterov", checkpoint="last")
    gpu = train(stacked.stack(networks.build(plan, 3, 2), 2), plan, ("hue", "translate+hflip"))
    assert "bmm" in gpu.used and not gpu.lacking


@pytest.mark.parametrize("tuning", ["frozen", "fine-tuned"])
@pytest.mark.parametrize("model", ["dinov2", "test_resnet"])
@pytest.mark.steps(3)
def test_a_comparison_on_a_backbone(model, tuning, gpu, sites, folders):
    settings = {"model": folders / model, "tuning": tuning, "size": 28, "rule": "paper", "seeds": 1}
    run = sda_lab.compare(sites, hold_out="a", methods="erm", **settings)
    assert run["device"] == "Apple GPU" and not gpu.lacking


def test_labelling_a_new_site(gpu, sites, monkeypatch):
    # Every operation passes through Python here, so the trainings are cut short.
    monkeypatch.setattr(Plan, "epochs_for", lambda plan, images: 12 if plan is device_trial.PLAN else 2)
    run = sda_lab.label(sites, sites / "a", hold_out="a", size=16, candidates="hue", seeds=1)
    assert run["device"] == "Apple GPU" and not gpu.lacking
