import pytest
import torch

import sda_lab
from sda_lab import LabError
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.methods import METHODS, ON_PIXELS, PRESETS
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.paper.exhibits import EXHIBITS, Reproduction
from sda_lab.core.paper.published import published
from tests.experiments.short_runs import carry_out
from tests.planted import tinted_digits

FURTHER = [
    *("l2g", "metareg", "jigsaw", "ssn", "glcm", "core", "neural-augmentation", "adversarial-mixing"),
    *("swad", "mixstyle", "randaugment", "trivialaugment"),
]


def test_each_method_chooses_a_strength_and_repeats_whatever_the_global_generator_holds():
    reports = []
    for seed in (0, 1):
        torch.manual_seed(seed)
        reports.append(carry_out(tinted_digits(24), methods=FURTHER, hold_out="red", seeds=1, size=16))
    assert reports[0].folds == reports[1].folds
    for training in reports[0].folds[0].trainings:
        assert training.weight in METHODS[training.method].weights and training.score


def test_a_method_that_needs_pixels_gets_a_fine_tuned_backbone_and_erm_beside_it():
    settings = {"methods": "erm,jigsaw,ssn", "hold_out": "red", "rule": "paper", "model": "resnet18"}
    context = RunContext(make_spec("tinted", **settings), tinted_digits(20), "cpu")
    plans = {name: one.plan for name, one in Schedule(context).folds[0].assignments({}).items()}
    assert [plan.network for plan in plans.values()] == ["frozen", "fine-tuned", "frozen", "fine-tuned"]
    assert plans[ON_PIXELS] == plans["jigsaw"]
    with pytest.raises(LabError, match="JigSaw would need the pixels"):
        RunContext(make_spec("tinted", **settings, tuning="frozen"), tinted_digits(20), "cpu")


def test_glcm_is_refused_where_a_batch_is_too_small_for_the_classes():
    plan = RunContext(make_spec("tinted", methods="glcm"), tinted_digits(20), "cpu").plans.training
    assert "must hold more pictures" in METHODS["glcm"].refusal(plan, plan.batch_size)
    assert not METHODS["glcm"].refusal(plan, plan.batch_size - 1)


def test_table_2_measures_every_published_row():
    assert set(published("2").values) <= set(EXHIBITS["2"].methods_in(Reproduction()))
    assert "jigsaw" not in EXHIBITS["2"].methods_in(Reproduction(tuning="frozen"))
    assert all(set(names) <= METHODS.keys() for names in PRESETS.values())


@pytest.mark.usefixtures("no_graph")
def test_turning_digits_has_less_affinity_and_more_diversity_than_a_change_of_nothing():
    small = {"rule": "paper", "seeds": 1, "size": 16, "images_per_domain": 250, "hold_out": 90}
    found = sda_lab.select("rotated-mnist", candidates="rotation,hue", affinity=True, **small)
    turning, nothing = found["affinities"]
    assert (nothing["affinity"], nothing["diversity"]) == pytest.approx((1, 1))
    assert turning["affinity"] < 0.7 and turning["diversity"] > 1.5
