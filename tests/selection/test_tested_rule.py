from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
import torch

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.images import ImageSet
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.graph_trial import GraphTrial
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.experiments.splits import leaving_out
from sda_lab.core.results.reporter import Reporter
from sda_lab.core.selection.findings import Findings, Part, Weighing
from sda_lab.core.selection.guarded.rule import Found, Search
from sda_lab.core.selection.tested.shortcuts import ShortcutCheck, Shortcuts
from sda_lab.core.training import pretrained
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.left_out import LeftOut, Scored
from sda_lab.core.trials.marks import Marks
from sda_lab.core.trials.network_trial import Accuracy
from sda_lab.core.trials.trial import Hooks
from tests.planted import tinted_digits

pytestmark = pytest.mark.usefixtures("one_thread")


def schedule_of(dataset, **settings):
    return Schedule(RunContext(make_spec("any", **{"seeds": 1} | settings), dataset, "cpu"))


def carried_out(dataset, perform=None, **settings):
    schedule, results = schedule_of(dataset, **settings), {}
    for stage in schedule.stages(results):
        results |= {
            trial: perform(trial) if perform else trial.perform(dataset, Hooks())
            for trial in stage
            if trial not in results and not isinstance(trial, GraphTrial)
        }
    return Reporter(schedule).report(results, {}, {}, "CPU").folds[0], results


def with_side(side, domains=3):
    """Blank images, for tests in which nothing is trained."""
    rows = np.arange(400 * domains)
    images = ImageSet(np.zeros((1, 3, side, side), np.uint8), rows * 0, rows % 2, rows // 400, rows)
    return replace(tinted_digits(5), pool=images, test=images, domain_names=tuple("abcdefghi"[:domains]))


def scripted(accuracies, pick="none", marked=("colour",), shortcuts=(), domains=3, **settings):
    """Runs the rule on planted results.

    `accuracies` maps a recipe, or a frozen model's title, to its accuracy.
    """
    recipe = Recipe.parse(pick)
    chosen = Weighing(recipe=recipe, removed=1, removed_error=0, lost=0, lost_error=0)
    found = {"parts": [Part(candidate=recipe, tuned=recipe, imitates=False, adds=1)], "chosen": chosen}
    findings = Findings(
        outcome="unhidden", images=9, signal={}, marked_aspects=marked, bar=3, **found if recipe.steps else {}
    )

    def marks(domain, accuracy):
        rows = np.arange(400) + 400 * "abc".index(domain)
        predicted = np.where(np.arange(400) < 400 * accuracy, rows % 2, 1 - rows % 2)
        return Marks(
            rows=rows.tolist(), groups=rows.tolist(), labels=(rows % 2).tolist(), predicted=predicted.tolist()
        )

    def perform(trial):
        if isinstance(trial, LeftOut):
            accuracy = accuracies.get(trial.plan.title if trial.backbones else trial.recipe.text, 0.6)
            return Scored(
                by_domain={name: marks(name, accuracy) for name in trial.scored_on or trial.domains}
            )
        fixed = {Search: Found(findings=findings), ShortcutCheck: Shortcuts(aspects=shortcuts)}
        if isinstance(trial, Final):
            return trial.result_type(held_out=0.5, marks=marks("a", 0.5))
        return fixed.get(type(trial), Accuracy(validation=0.5))

    return carried_out(
        with_side(96, domains), perform, **{"candidates": "hue,blur,hue+noise", "hold_out": "a"} | settings
    )


@pytest.mark.parametrize(
    ("accuracies", "findings", "recipe", "outcome"),
    [
        ({"blur": 0.8}, {}, "blur", "helps"),
        ({"blur": 0.61}, {}, "none", "no-gain"),
        ({"blur": 0.62}, {}, "blur", "helps"),
        ({"blur": 0.66}, {"marked": ()}, "none", "no-gain"),
        ({"blur": 0.8}, {"marked": ()}, "blur", "helps"),
        ({"hue": 0.8, "hue+noise": 0.805}, {}, "hue", "helps"),
        ({"hue": 0.8, "hue+noise": 0.85}, {}, "hue+noise", "helps"),
        ({"none": 0.5, "blur": 0.7, "DINOv2-small": 0.99}, {}, "none", "outvoted"),
        ({"hue": 0.595}, {"pick": "hue"}, "hue", "kept"),
        (
            {"hue": 0.5, "blur": 0.5, "hue+noise": 0.5},
            {"pick": "hue"},
            "none",
            "overruled",
        ),
        ({"none": 0.9, "blur": 0.95}, {"pick": "hue", "shortcuts": ("colour",)}, "hue", "shortcut"),
    ],
)
def test_a_left_out_domain_decides(accuracies, findings, recipe, outcome):
    selection = scripted(accuracies, **findings)[0].selection
    assert (selection.recipe.text, selection.shortlist.outcome) == (recipe, outcome)
    assert {step.name for one in selection.selected for step in one.steps} == set(recipe.split("+")) - {
        "none"
    }
    assert [one.recipe.text for one in selection.shortlist.contenders if one.is_selected] == [recipe]
    assert ("selected nothing" in selection.verdict) == (recipe == "none")


def finals_of(results):
    return [trial for trial in results if isinstance(trial, Final)]


def test_left_out_domains_set_each_methods_weights_gently():
    accuracies = {"none": 0.5, "blur": 0.9, "shortened ResNet-18": 0.82, "DINOv2-small": 0.9}
    fold, results = scripted(accuracies, methods="erm,sda")
    erm, sda = ([one.weight for one in trial.members] for trial in finals_of(results))
    # Eight points behind is a factor of e, and forty points behind is hopeless.
    assert erm == pytest.approx([0, 1 / (1 + np.e), np.e / (1 + np.e)], abs=0.01)
    assert sda == pytest.approx(np.array([np.e, 1, np.e]) / (1 + 2 * np.e), abs=0.01)
    assert (
        "small network" in fold.trainings[1].model_title
        and "small network" not in fold.trainings[0].model_title
    )
    assert scripted(accuracies, methods="erm")[0].trainings[0].trials == fold.trainings[0].trials


@pytest.mark.parametrize(
    ("settings", "recipes"),
    [
        ({"methods": "sda"}, ["blur", "none", "none"]),
        ({"methods": "sda", "pick": "hue", "shortcuts": ("colour",)}, ["hue"] * 3),
        ({"methods": "", "recipe": "vflip"}, ["vflip"] * 3),
        ({"methods": "sda", "model": "resnet18"}, ["none"]),
    ],
)
def test_frozen_members_learn_from_a_shortcuts_remedy_or_the_users_recipe(settings, recipes):
    (final,) = finals_of(scripted({"blur": 0.8}, **settings)[1])
    assert [one.recipe.text for one in final.members] == recipes


@pytest.mark.parametrize(("remedied", "has_most_say"), [(0.85, False), (0.905, False), (0.95, True)])
def test_from_one_site_a_remedy_adds_to_the_networks_say_only_if_it_clearly_leads(remedied, has_most_say):
    accuracies = {"none": 0.6, "blur": remedied, "DINOv2-small": 0.9}
    erm, sda = finals_of(scripted(accuracies, domains=2, methods="erm,sda")[1])
    assert sda.recipe.text == "blur" and (sda.weight > 0.5 if has_most_say else sda.weight == erm.weight)


def test_no_colour_remedy_is_tried_on_grey_images():
    grey = with_side(96)
    images = replace(grey.pool, store=grey.pool.store[:, :1])
    stages = schedule_of(replace(grey, pool=images, test=images), candidates="hue,stain,blur").stages({})
    assert {trial.recipe.text for trial in chain(*stages) if isinstance(trial, LeftOut)} == {"none", "blur"}


def test_domains_of_one_group_each_can_be_tested(short):
    dataset = tinted_digits(20)
    images = replace(dataset.pool, groups=dataset.pool.domains)
    _, results = carried_out(
        replace(dataset, pool=images, test=images), hold_out="red", methods="erm", size=16
    )
    assert [trial.expected is None for trial in finals_of(results)] == [False]


def test_candidates_bound_the_search():
    tested = {trial.recipe for trial in scripted({"blur": 0.8})[1] if isinstance(trial, LeftOut)}
    assert {step.name for recipe in tested for step in recipe.steps} == {"hue", "blur", "noise"}


@pytest.mark.parametrize("count", range(2, 10))
def test_no_split_learns_from_the_held_out_domain_and_folds_share_at_most_six(count):
    dataset = with_side(8, count)
    by_fold = {name: leaving_out(dataset, name) for name in (*dataset.domain_names, None)}
    for held_out, splits in by_fold.items():
        assert all(
            held_out not in split.domains and not set(split.domains) & set(split.scored_on)
            for split in splits
        )
        left_out = {name for split in splits for name in split.scored_on} - {held_out}
        assert left_out == (
            set(dataset.domain_names) - {held_out} if count > 2 or held_out is None else set()
        )
    del by_fold[None]
    assert len(set(chain(*by_fold.values()))) <= 6


@pytest.fixture
def short(monkeypatch):
    """Makes every training a few steps long."""
    monkeypatch.setattr("sda_lab.core.training.plan.Plan.epochs_for", lambda *_: 4)


def test_the_held_out_images_change_no_choice_and_no_weight(short):
    real = tinted_digits(40)
    spoiled = replace(
        real.pool, store=real.pool.store.copy(), labels=real.pool.labels ^ (real.pool.domains == 0)
    )
    spoiled.store[spoiled.domains == 0] ^= 255
    settings = {
        "hold_out": "red",
        "methods": "erm,sda",
        "candidates": "hue,colour-transfer,standardise",
        "size": 16,
    }
    first, second = (
        carried_out(one, **settings)[0] for one in (real, replace(real, pool=spoiled, test=spoiled))
    )
    assert first.selection == second.selection and len(first.selection.shortlist.contenders) >= 4
    for one, other in zip(first.trainings, second.trainings, strict=True):
        assert [point.loss for point in one.curves[0]] == [point.loss for point in other.curves[0]]
        assert one.model_reason == other.model_reason
    assert first.trainings[0].curves != second.trainings[0].curves


def test_a_class_that_a_domain_lacks_is_not_held_against_it(short):
    dataset = tinted_digits(60)
    labels = np.where((dataset.pool.domains == 1) & (np.arange(180) % 3 == 0), 2, dataset.pool.labels)
    images = replace(dataset.pool, labels=labels)
    dataset = replace(dataset, pool=images, test=images, class_names=("0", "1", "2"))
    fold, results = carried_out(dataset, hold_out="red", candidates="hue", size=16)
    from_blue = [
        result
        for trial, result in results.items()
        if isinstance(trial, LeftOut) and trial.domains == ("blue",)
    ]
    assert {label for result in from_blue for label in result.by_domain["green"].labels} == {0, 1}
    assert fold.selection.shortlist.outcome != "untested"


def test_domains_that_share_no_class_leave_the_pick_untested(short):
    dataset = tinted_digits(5)
    images = replace(dataset.pool, labels=dataset.pool.domains % 2)
    fold, _ = carried_out(
        replace(dataset, pool=images, test=images), hold_out="red", methods="sda", candidates="hue"
    )
    assert "could not test" in fold.selection.verdict
    assert fold.trainings[0].is_done


def test_a_model_that_cannot_be_downloaded_is_passed_over_and_asked_for_again(short, monkeypatch):
    def offline(*_):
        raise pretrained.LabError("No connection.")

    monkeypatch.setattr(pretrained, "model_file", offline)
    dataset = tinted_digits(20)
    large = replace(
        dataset.pool, store=torch.nn.functional.pad(torch.from_numpy(dataset.pool.store), [19] * 4).numpy()
    )
    fold, results = carried_out(replace(dataset, pool=large, test=large), hold_out="red", methods="erm")
    assert fold.trainings[0].model_title == "small network"
    assert "could not be downloaded" in fold.trainings[0].model_reason
    assert {bool(trial.backbones) for trial, result in results.items() if not result.is_lasting} == {True}


def test_a_colour_that_follows_the_label_is_a_shortcut_and_a_sites_tint_is_not():
    def aspects(dataset):
        setup = schedule_of(dataset).folds[0].setup
        return setup.trial(ShortcutCheck, images_per_domain=None).perform(dataset, Hooks()).aspects

    assert "colour" in aspects(open_dataset("colored-mnist"))
    assert aspects(tinted_digits()) == ()
