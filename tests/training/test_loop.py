import numpy as np
import pytest
import torch
from torch import nn

from sda_lab.core import balance
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.splits import split
from sda_lab.core.experiments.efforts import plans_for
from sda_lab.core.experiments.spec import RunSpec
from sda_lab.core.training import discriminant, networks, scratch
from sda_lab.core.training.feed import ImageFeed
from sda_lab.core.training.loop import Trainer
from sda_lab.core.training.plan import Plan
from tests.planted import tinted_digits

PLAN = Plan(network="cnn", side=28, epochs=4, batch_size=32, learning_rate=0.01, validation_share=0.2)


def prepare(plan, device="cpu", recipe="none"):
    device = torch.device(device)
    parts = split(tinted_digits().pool, 0.2, np.random.default_rng(0))
    feeds = [ImageFeed(part, part.labels, [Recipe.parse(recipe)], plan.side, device) for part in parts]
    torch.manual_seed(0)
    return Trainer(networks.build(plan, 3, 2), plan, device, lambda _: None), *feeds


GPU = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
DEVICES = [
    "cpu",
    *(pytest.param(name, marks=pytest.mark.skipif(not GPU[name], reason=f"no {name}")) for name in GPU),
]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("network", ["mlp", "cnn", "wide-cnn", "pooled-cnn", "lenet"])
def test_every_network_learns_zeros_from_ones(network, device):
    trainer, train, validation = prepare(
        PLAN.but(network=network, learning_rate=0.003, min_steps=100 if network == "pooled-cnn" else 0),
        device,
        "hue+shear",
    )
    assert trainer.fit(train, validation, 0, lambda _: None)[0] > 0.9


def test_steps_equal_plain_adam():
    plan = PLAN.but(network="mlp", batch_size=1000, schedule="constant", epochs=3)
    trainer, train, validation = prepare(plan)
    plain = prepare(plan)[0].network
    optimiser = torch.optim.Adam(plain.parameters(), plan.learning_rate)
    everything = train.inputs(torch.arange(len(train.targets)))
    expected, losses = [], []
    for _ in range(3):
        optimiser.zero_grad()
        (loss := nn.functional.cross_entropy(plain(everything), train.targets)).backward()
        optimiser.step()
        expected.append(loss.item())
    trainer.fit(train, validation, 0, lambda epoch: losses.append(float(epoch.loss)))
    assert losses == pytest.approx(expected, rel=1e-3)


def test_the_best_checkpoint_survives_later_damage():
    trainer, train, validation = prepare(PLAN.but(network="mlp", checkpoint="best", schedule="constant"))

    def ruin_after_the_second(epoch):
        if epoch.number == 2:
            for weights in trainer.network.parameters():
                weights.data.zero_()

    assert trainer.fit(train, validation, 0, ruin_after_the_second)[0] > 0.9


def test_paper_effort_is_the_authors_network_and_schedule():
    plans = plans_for(RunSpec(data="tinted", effort="paper"), tinted_digits(5), "cpu")
    select, train = plans.selection, plans.training
    assert (select.epochs, select.batch_size, select.scored_epochs, select.learning_rate) == (
        50,
        100,
        10,
        1e-3,
    )
    assert (train.epochs, train.batch_size, train.checkpoint, train.validation_share) == (
        200,
        128,
        "best",
        0.1,
    )
    weights = 32 * 25 + 2 * 32 + 64 * 32 * 25 + 2 * 64 + 1024 * 128 + 128 + 128 * 10 + 10
    assert sum(tensor.numel() for tensor in networks.build(train, 1, 10).parameters()) == weights


def test_halving_is_average_pooling():
    images = torch.rand(2, 3, 8, 8)
    torch.testing.assert_close(scratch.Halve()(images), nn.AvgPool2d(2)(images))


def test_a_balanced_plan_draws_each_class_equally_often():
    images = tinted_digits(40).pool
    labels = (np.arange(120) % 10 == 0).astype(int)
    feed = ImageFeed(images, labels, [Recipe()], 28, torch.device("cpu"))
    trainer = prepare(PLAN.but(is_balanced=True))[0]
    order = next(trainer._orders(feed, torch.Generator().manual_seed(0)))
    assert np.bincount(labels[order]) == pytest.approx([60, 60], abs=3)


def test_the_discriminant_finds_the_best_boundary_between_two_gaussians():
    rng, labels = np.random.default_rng(0), np.repeat([0, 2], [9000, 1000])
    features = torch.tensor(rng.normal(0, 1, (10_000, 2)) * [1, 50] + np.outer(labels, [1, 0]))
    linear = discriminant.fitted(
        features, torch.tensor(labels // 2), torch.tensor(balance.weights(labels)), 2
    )
    # The means lie at 0 and 2, so the boundary is at 1 whatever the classes' sizes.
    assert linear(torch.tensor([[0.9, 0], [1.1, 0], [-9, 40], [9, -40]])).argmax(1).tolist() == [0, 1, 0, 1]
