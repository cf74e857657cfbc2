import math
from functools import cache

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.mnist import rotated_mnist
from sda_lab.core.experiments.perform import perform
from sda_lab.core.experiments.trial import Trial
from sda_lab.core.training import objectives
from sda_lab.core.training.objectives import Batch, Sizes
from sda_lab.core.training.plan import Objective, Plan

PLAN = Plan(network="mlp", side=28, epochs=30, batch_size=64, learning_rate=0.003, validation_share=0.3)
# The batch lacks class 3 and domain 1.
SIZES = Sizes(features=6, classes=4, domains=4)
DOMAINS = (0, 2, 3)


@pytest.fixture
def setup():
    torch.manual_seed(0)
    batch = Batch(torch.randn(40, 5), torch.randint(3, (40,)), torch.tensor(DOMAINS)[torch.randint(3, (40,))])
    encoder, classifier = nn.Linear(5, 6), nn.Linear(6, 4)
    return batch, encoder, lambda inputs: (features := encoder(inputs), classifier(features))


def build(name, weight, smoothing=0.1):
    return objectives.build(
        PLAN.but(objective=Objective(name=name, weight=weight), label_smoothing=smoothing), SIZES, 0
    )


def risks(batch, network, scale=1):
    logits = network(batch.inputs)[1] * scale
    masks = [batch.domains == domain for domain in DOMAINS]
    return torch.stack(
        [cross_entropy(logits[mask], batch.labels[mask], label_smoothing=0.1) for mask in masks]
    )


def assert_same_loss_and_gradient(ours, expected, encoder):
    torch.testing.assert_close(ours, expected)
    gradients = (torch.autograd.grad(loss, encoder.weight)[0] for loss in (ours, expected))
    torch.testing.assert_close(*gradients)


def test_irm_is_the_squared_gradient_to_a_dummy_scale_as_autograd_finds_it(setup):
    batch, encoder, network = setup
    scale = torch.ones((), requires_grad=True)
    each = risks(batch, network, scale)
    penalty = torch.stack(
        [torch.autograd.grad(risk, scale, create_graph=True)[0] ** 2 for risk in each]
    ).mean()
    assert_same_loss_and_gradient(build("irm", 7)(network, batch, 0.9), each.mean() + 7 * penalty, encoder)


def test_rex_is_the_variance_of_the_domains_risks(setup):
    batch, encoder, network = setup
    each = risks(batch, network)
    assert_same_loss_and_gradient(build("rex", 7)(network, batch, 0.9), each.mean() + 7 * each.var(), encoder)


@pytest.mark.parametrize("name", ["irm", "rex"])
def test_the_large_weight_starts_at_a_share_of_the_steps_and_then_divides_the_loss(setup, name):
    batch, _, network = setup
    heavy = build(name, 1000)
    assert heavy(network, batch, 0.19) == build(name, 1)(network, batch, 0.9) < heavy(network, batch, 0.21)
    assert (heavy.scale(0.19), heavy.scale(0.21)) == (1, 0.001)


@pytest.mark.parametrize("name", ["irm", "rex", "dann", "cdann"])
def test_a_batch_of_one_domain_and_one_class_has_a_finite_loss(setup, name):
    batch, _, network = setup
    assert build(name, 5)(network, Batch(batch.inputs, batch.labels * 0, batch.domains * 0), 0.9).isfinite()


def test_mixup_is_cross_entropy_against_blended_labels(setup):
    batch, encoder, network = setup
    own, partners = torch.arange(40), (torch.arange(40) - 1) % 40
    share = np.random.default_rng(0).beta(0.7, 0.7)
    images, labels = (
        (1 - share) * part[own] + share * part[partners]
        for part in (batch.inputs, one_hot(batch.labels, 4).float())
    )
    expected = cross_entropy(network(images)[1], labels, label_smoothing=0.1)
    assert_same_loss_and_gradient(build("mixup", 0.7)(network, batch, 0.5), expected, encoder)


@pytest.mark.parametrize("name", ["dann", "cdann"])
def test_the_discriminator_descends_its_loss_and_the_encoder_climbs_it(setup, name):
    batch, encoder, network = setup
    objective = build(name, 0.4, smoothing=0)
    judge = objective.discriminator
    features, logits = network(batch.inputs)

    def discriminators_loss():
        hidden = judge.hidden((features - features.mean(0)) / (features.var(0, correction=0) + 1e-3).sqrt())
        hidden = hidden + (judge.given_class[batch.labels] if name == "cdann" else 0)
        losses = cross_entropy(
            judge.verdict(torch.maximum(hidden, 0.2 * hidden)), batch.domains, reduction="none"
        )
        weights = 1 / torch.bincount(batch.labels)[batch.labels] if name == "cdann" else torch.ones(40)
        return (losses * weights).sum() / weights.sum()

    before = discriminators_loss().item()
    ours, after = objective(network, batch, 0.3), discriminators_loss()
    assert after < before
    ramp = 2 / (1 + math.exp(-10 * 0.3)) - 1
    assert_same_loss_and_gradient(ours, cross_entropy(logits, batch.labels) - 0.4 * ramp * after, encoder)


@cache
def on_rotated_digits(name):
    objective = name and Objective(name=name, weight=1)
    plan = PLAN.but(network="cnn", epochs=20, learning_rate=0.01, label_smoothing=0.1, objective=objective)
    common = {"fingerprint": "", "recipe": Recipe(), "seed": 0, "repeat": 1, "device": "cpu"}
    return perform(Trial(predicts="label", domains=("0", "60"), plan=plan, **common), rotated_mnist(0))


@pytest.mark.parametrize("name", ["dann", "cdann"])
def test_an_adversary_makes_the_domain_harder_to_read_and_spares_the_label(name):
    plain, opposed = on_rotated_digits(None), on_rotated_digits(name)
    assert opposed.domain_readout < plain.domain_readout - 0.1
    assert opposed.validation > plain.validation - 0.08
