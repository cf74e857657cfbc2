import math
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.mnist import rotated_mnist
from sda_lab.core.training import algorithms  # noqa: F401 - importing the package registers every algorithm
from sda_lab.core.training.algorithm import ALGORITHMS, Batch, Sizes, TrainingContext
from sda_lab.core.training.plan import WHOLE_BATCH, Objective, Plan
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.trial import Hooks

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


def build(name, weight, forward, smoothing=0.1, plan=PLAN):
    plan = plan.but(objective=Objective(name=name, weight=weight), label_smoothing=smoothing)
    return ALGORITHMS[name](TrainingContext(nn.Identity(), forward, plan, SIZES, 0))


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


def test_irm_multiplies_two_halves_gradients_to_a_dummy_scale_as_autograd_finds_them(setup):
    batch, encoder, network = setup
    # This adds a domain with one image, which has a risk and no penalty.
    batch.domains[0] = 1
    scale, logits = torch.ones((), requires_grad=True), network(batch.inputs)[1]
    losses = cross_entropy(logits * scale, batch.labels, label_smoothing=0.1, reduction="none")

    def slope(some):
        return torch.autograd.grad(some.mean(), scale, create_graph=True)[0]

    each = [losses[batch.domains == domain] for domain in DOMAINS]
    penalty = sum(slope(one[::2]) * slope(one[1::2]) for one in each) / 3
    risk = (losses[0] + sum(one.mean() for one in each)) / 4
    assert_same_loss_and_gradient(build("irm", 7, network).loss(batch, 0.9), risk + 7 * penalty, encoder)


def test_irm_does_not_penalise_an_invariant_predictor_for_the_luck_of_its_batches():
    torch.manual_seed(0)
    free, heavy = (build("irm", weight, lambda logits: (logits, logits), smoothing=0) for weight in (0, 1))

    def mean_penalty(scale):
        penalties = []
        for logits in 2 * torch.randn(400, 24, 4):
            # The labels are drawn by the logits' own chances, so those logits are the best in every domain.
            batch = Batch(scale * logits, logits.softmax(1).multinomial(1)[:, 0], torch.arange(24) % 4)
            penalties.append(heavy.loss(batch, 0.9) - free.loss(batch, 0.9))
        return np.mean(penalties), np.std(penalties) / math.sqrt(len(penalties))

    penalty, error = mean_penalty(1)
    assert abs(penalty) < 3 * error < 0.03
    assert mean_penalty(3)[0] > 0.5


def test_irm_on_all_images_at_once_is_the_squared_gradient(setup):
    batch, encoder, network = setup
    scale = torch.ones((), requires_grad=True)
    each = risks(batch, network, scale)
    penalty = torch.stack(
        [torch.autograd.grad(risk, scale, create_graph=True)[0] ** 2 for risk in each]
    ).mean()
    assert_same_loss_and_gradient(
        build("irm", 7, network, plan=PLAN.but(batch_size=WHOLE_BATCH)).loss(batch, 0.9),
        each.mean() + 7 * penalty,
        encoder,
    )


def test_rex_is_the_variance_of_the_domains_risks(setup):
    batch, encoder, network = setup
    each = risks(batch, network)
    assert_same_loss_and_gradient(
        build("rex", 7, network).loss(batch, 0.9), each.mean() + 7 * each.var(), encoder
    )


@pytest.mark.parametrize("name", ["irm", "rex"])
def test_the_large_weight_starts_at_a_share_of_the_steps_and_then_divides_the_loss(setup, name):
    batch, _, network = setup
    heavy = build(name, 1000, network)
    risk, light = (build(name, weight, network).loss(batch, 0.9) for weight in (0, 1))
    assert heavy.loss(batch, 0.19) == light != risk
    torch.testing.assert_close(heavy.loss(batch, 0.21), risk + 1000 * (light - risk), rtol=0, atol=1e-3)
    assert (heavy.scale(0.19), heavy.scale(0.21)) == (1, 0.001)


@pytest.mark.parametrize("name", ["irm", "rex", "dann", "cdann", "coral", "groupdro"])
def test_a_batch_of_one_domain_and_one_class_has_a_finite_loss(setup, name):
    batch, _, network = setup
    assert (
        build(name, 5, network).loss(Batch(batch.inputs, batch.labels * 0, batch.domains * 0), 0.9).isfinite()
    )


def test_mixup_is_cross_entropy_against_blended_labels(setup):
    batch, encoder, network = setup
    own, partners = torch.arange(40), (torch.arange(40) - 1) % 40
    share = np.random.default_rng(0).beta(0.7, 0.7)
    images, labels = (
        (1 - share) * part[own] + share * part[partners]
        for part in (batch.inputs, one_hot(batch.labels, 4).float())
    )
    expected = cross_entropy(network(images)[1], labels, label_smoothing=0.1)
    assert_same_loss_and_gradient(build("mixup", 0.7, network).loss(batch, 0.5), expected, encoder)


@pytest.mark.parametrize("name", ["dann", "cdann"])
def test_the_discriminator_descends_its_loss_and_the_encoder_climbs_it(setup, name):
    batch, encoder, network = setup
    objective = build(name, 0.4, network, smoothing=0)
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
    ours, after = objective.loss(batch, 0.3), discriminators_loss()
    assert after < before
    ramp = 2 / (1 + math.exp(-10 * 0.3)) - 1
    assert_same_loss_and_gradient(ours, cross_entropy(logits, batch.labels) - 0.4 * ramp * after, encoder)


def test_coral_adds_the_gaps_between_means_and_between_covariances():
    features = torch.tensor([[0.0, 0], [2, 0], [1, 1], [1, 5], [90, 90]])
    batch = Batch(features, torch.zeros(5, dtype=torch.long), torch.tensor([0, 0, 2, 2, 3]))
    # The means are (1, 0) and (1, 3), so their mean squared gap is 9 / 2. The covariances are diag(2, 0) and
    # diag(0, 8), so theirs is (4 + 64) / 4. The domain of one image is left out, and even logits lose ln 4.
    loss = build("coral", 0.5, lambda inputs: (inputs, torch.zeros(5, 4))).loss(batch, 0.5)
    assert loss.item() == pytest.approx(math.log(4) + 0.5 * (4.5 + 17))


def test_coral_is_the_mean_over_all_pairs_of_domains(setup):
    batch, encoder, network = setup
    parts = [network(batch.inputs)[0][batch.domains == domain] for domain in DOMAINS]
    gaps = [
        (one.mean(0) - other.mean(0)).square().mean() + (one.T.cov() - other.T.cov()).square().mean()
        for one, other in combinations(parts, 2)
    ]
    expected = risks(batch, network).mean() + 7 * sum(gaps) / 3
    assert_same_loss_and_gradient(build("coral", 7, network).loss(batch, 0.5), expected, encoder)


def test_groupdro_moves_its_shares_towards_the_worse_domain():
    chances = torch.tensor([[1 / 2, 1 / 6, 1 / 6, 1 / 6], [1 / 8, 1 / 8, 1 / 4, 1 / 2]])
    batch = Batch(chances.log(), torch.tensor([0, 0]), torch.tensor([0, 2]))
    groupdro = build("groupdro", 1, lambda inputs: (inputs, inputs), smoothing=0)
    # The risks are ln 2 and ln 8, so the shares stand at 2 to 8 after one step, and at 4 to 64 after two.
    assert groupdro.loss(batch, 0).item() == pytest.approx((2 * math.log(2) + 8 * math.log(8)) / 10)
    assert groupdro.loss(batch, 0).item() == pytest.approx((4 * math.log(2) + 64 * math.log(8)) / 68)


@cache
def on_rotated_digits(name):
    objective = name and Objective(name=name, weight=1)
    plan = PLAN.but(network="cnn", epochs=20, learning_rate=0.01, label_smoothing=0.1, objective=objective)
    common = {"fingerprint": "", "recipe": Recipe(), "seed": 0, "repeat": 1, "device": "cpu"}
    return Final(domains=("0", "60"), plan=plan, **common).perform(rotated_mnist(0), Hooks())


@pytest.mark.parametrize("name", ["dann", "cdann"])
def test_an_adversary_makes_the_domain_harder_to_read_and_spares_the_label(name):
    plain, opposed = on_rotated_digits(None), on_rotated_digits(name)
    assert opposed.domain_readout < plain.domain_readout - 0.1
    assert opposed.validation > plain.validation - 0.08
