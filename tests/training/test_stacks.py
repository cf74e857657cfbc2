import copy

import pytest
import torch
from torch import nn

from sda_lab.core.augment.apply import augment
from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.mnist import rotated_mnist
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.training import networks, optimisers, stacked
from sda_lab.core.training.feed import ImageFeed
from sda_lab.core.training.loop import Trainer
from sda_lab.core.training.plan import Plan
from sda_lab.core.trials import stacked_probes, stacks
from sda_lab.core.trials.trial import Hooks
from tests.planted import tinted_digits

PLAN = Plan(network="mlp", side=28, epochs=2, batch_size=16, learning_rate=0.01, validation_share=0.2)
CPU = torch.device("cpu")


def stage(dataset, device="cpu", **settings):
    spec = make_spec("any", **{"rule": "paper", "seeds": 1} | settings)
    return [*next(Schedule(RunContext(spec, dataset, device)).stages({}))]


@pytest.mark.parametrize("name", ["mlp", "wide-mlp", "cnn", "wide-cnn", "lenet"])
def test_each_copy_of_a_stack_learns_as_the_plain_network_does_alone(name):
    # Adam would blow up the rounding in a gradient that is nearly zero.
    plan, images = PLAN.but(network=name, optimiser="nesterov", learning_rate=0.001), tinted_digits(11).pool
    recipes = [Recipe.parse(text) for text in ("none", "hue", "rotation+hflip")]
    torch.manual_seed(0)
    network = networks.build(plan, 3, 3)

    def logits(model, some):
        feed = ImageFeed(images, images.domains, some, 28, CPU)
        trainer = Trainer(model, plan, CPU, lambda _: None, copies=len(some))
        trainer._casts = False  # bfloat16 is too coarse to compare in
        trainer.fit(feed, feed, 0, lambda _: None)
        return trainer.logits(feed)

    together = logits(stacked.stack(network, 3), recipes)
    alone = [logits(copy.deepcopy(network), [recipe]) for recipe in recipes]
    error = (together - torch.cat(alone, dim=1)).abs().max()
    assert error < 0.05 * (alone[0] - alone[1]).abs().max()


def test_a_stack_holds_the_candidates_of_one_seed():
    trials = stage(tinted_digits(5), "cuda", seeds=2)
    assert [{trial.repeat for trial in stack} for stack in stacks.of(trials)] == [{0}, {1}]
    assert [len(stack) for stack in stacks.of(stage(tinted_digits(5)))] == [5, 6]
    assert {len(stack) for stack in stacks.of(stage(tinted_digits(5), effort="paper"))} == {1}


def test_a_stack_that_runs_out_of_memory_goes_on_in_smaller_ones(monkeypatch):
    dataset = tinted_digits(20)
    trials = tuple(trial.but(plan=PLAN) for trial in stage(dataset))
    expected, sizes, stack = stacked_probes.accuracies(trials, dataset, Hooks()), [], stacked.stack

    def stack_in_little_memory(network, copies):
        sizes.append(copies)
        if copies > room:
            raise torch.OutOfMemoryError
        return stack(network, copies)

    monkeypatch.setattr(stacked, "stack", stack_in_little_memory)
    room = 2
    assert stacked_probes.accuracies(trials, dataset, Hooks()) == pytest.approx(expected, abs=0.1)
    assert sizes[0] == 11 and sum(size for size in sizes if size <= room) == 11
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        stacked_probes.accuracies(trials, dataset, Hooks())


def test_a_stack_is_sized_to_the_free_memory(monkeypatch):
    dataset = tinted_digits(20)
    trials, sizes = tuple(trial.but(plan=PLAN) for trial in stage(dataset)), set()
    monkeypatch.setattr(stacked_probes, "free_bytes", lambda _: 100_000_000)
    stacked_probes.accuracies(trials, dataset, Hooks(watch=lambda part, _: sizes.add(len(part))))
    assert sizes == {2, 3}


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_candidate_is_skipped_only_if_it_changes_no_pixel(name):
    recipe, generator = Recipe.parse(name), torch.Generator().manual_seed(0)
    for channels in (1, 3):
        images = torch.rand(16, channels, 8, 8, generator=generator)
        assert recipe.changes_nothing(channels) == torch.equal(augment(images, recipe, generator), images)


def test_idle_candidates_share_the_trials_of_no_augmentation():
    grey = rotated_mnist(0)
    assert [trial.recipe.text for trial in stage(grey, candidates="hue,vflip,shear@0,hue+hflip")] == [
        "none",
        "vflip",
        "hue+hflip",
    ]
    assert len(stage(tinted_digits(5), candidates="hue")) == 2


@pytest.mark.parametrize("kind", ["adamw", "nesterov"])
def test_steps_equal_those_of_torchs_optimisers(kind):
    torch.manual_seed(0)
    ours = nn.ModuleList([nn.Linear(4, 3), nn.Linear(3, 3)])  # the second is never used
    theirs, inputs = copy.deepcopy(ours), torch.randn(8, 4)
    ((optimiser, _),) = optimisers.for_network(ours, PLAN.but(optimiser=kind, weight_decay=0.1))
    reference = {
        "adamw": torch.optim.AdamW(theirs.parameters(), 0.05, weight_decay=0.1),
        "nesterov": torch.optim.SGD(theirs.parameters(), 0.05, momentum=0.9, nesterov=True, weight_decay=0.1),
    }[kind]
    for _ in range(5):
        for network in (ours, theirs):
            network[0](inputs).square().mean().backward()
        optimiser.step(0.05)
        optimiser.clear()
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
