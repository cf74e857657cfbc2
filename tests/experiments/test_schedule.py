from dataclasses import replace

import numpy as np
import pytest
import torch

from sda_lab import LabError
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.results.reporter import Reporter
from sda_lab.core.training.loop import Trainer
from tests.experiments.short_runs import carry_out
from tests.planted import tinted_digits


def test_finds_a_planted_colour_effect():
    selection = carry_out(tinted_digits()).folds[0].selection
    assert selection.recipe.text == "hue"
    assert selection.candidates[0].score.mean > 0.95
    assert selection.chance == pytest.approx(1 / 3)


@pytest.mark.steps(20)
def test_held_out_images_reach_neither_selection_nor_weights(monkeypatch):
    weights = []
    fit = Trainer.fit

    def fit_and_record(trainer, *arguments):
        score = fit(trainer, *arguments)
        weights.append(torch.cat([tensor.flatten() for tensor in trainer.network.state_dict().values()]))
        return score

    monkeypatch.setattr(Trainer, "fit", fit_and_record)
    real = tinted_digits()
    # The held-out domain becomes noise with other labels, and loses a third of its images.
    spoiled = replace(real.pool, store=real.pool.store.copy(), labels=real.pool.labels.copy())
    is_held_out = spoiled.domains == 0
    spoiled.store[is_held_out] = np.random.default_rng(0).integers(256, size=spoiled.store[is_held_out].shape)
    spoiled.labels[is_held_out] ^= 1
    fake = replace(real, pool=spoiled[50:], test=spoiled[50:], fingerprint="spoiled")

    first, second = (carry_out(one, hold_out="red", methods="erm,sda").folds[0] for one in (real, fake))

    assert first.selection == second.selection
    assert len(weights) == 2 * (3 + 2) * 2
    assert all(map(torch.equal, weights[:10], weights[10:]))
    assert first.trainings[1].accuracies != second.trainings[1].accuracies


def test_a_seed_fixes_the_result_whatever_the_global_generator_holds():
    def report(seed, disturbance):
        torch.manual_seed(disturbance)
        return carry_out(tinted_digits(), methods="erm", hold_out="red", effort="paper", seed=seed, seeds=1)

    assert report(seed=3, disturbance=0) == report(seed=3, disturbance=1) != report(seed=4, disturbance=0)


def test_each_domain_is_held_out_in_turn():
    report = carry_out(tinted_digits(60), with_graph=True, methods="erm")
    assert [fold.held_out for fold in report.folds] == ["red", "green", "blue"]
    average = np.mean([fold.trainings[0].balanced.by_seed for fold in report.folds])
    assert "3 left-out sites" in report.verdict and f"no augmentation is {average:.1%}" in report.verdict
    assert report.progress.share_done == 1
    assert [fold.graph.sites for fold in report.folds] == [3] * 3


def test_two_domains_leave_nothing_to_tell_apart_once_one_is_held_out():
    three = tinted_digits(20)
    two = replace(three, domain_names=three.domain_names[:2], pool=three.pool[:40], test=three.pool[:40])
    with pytest.raises(LabError, match=r"at least two sites.*one is left out"):
        RunContext(make_spec("tinted", hold_out="red"), two, "cpu")


def test_the_estimate_follows_effort_and_this_machines_speed():
    def estimate(effort, speeds):
        return Reporter(
            Schedule(RunContext(make_spec("tinted", effort=effort, rule="guarded"), tinted_digits(), "cpu"))
        ).estimate(speeds)

    assert estimate("quick", {}) < estimate("standard", {}) < estimate("paper", {})
    assert estimate("paper", {"lenet": 0.1}) < estimate("paper", {}) / 5
    assert estimate("paper", {"mlp": 3}) > estimate("paper", {}) * 2
