import json
import shlex
from dataclasses import replace

import pytest

from sda_lab import LabError
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.cli import build_parser
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import RunSpec
from sda_lab.core.reports import bundle, command, page
from sda_lab.core.runs import finished_trials, naming, owners, store, tables
from sda_lab.core.runs.summary import summarise
from tests.formats.stored import STORED, install


@pytest.fixture
def exported(home, monkeypatch):
    """A finished run's bundle. The test then goes on in an empty installation."""
    install(home)
    (run,) = store.newest_first()
    fields = bundle.of_run(run)
    monkeypatch.setenv("SDA_LAB_HOME", str(home / "elsewhere"))
    return fields


def opened(fields):
    return store.get(bundle.open_file(json.dumps(fields).encode()))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {
            "hold_out": "-it's $(odd)",
            "candidates": "rotation:-15..15@0.5,hue+hflip",
            "folds": False,
            "seed": 7,
        },
        {"methods": "erm,irm", "recipe": "blur", "all_domains": True, "authors_ranges": True, "seeds": 2},
        {"model": "resnet18", "tuning": "frozen", "size": 64, "images_per_domain": 50, "device": "cpu"},
    ],
)
def test_the_command_in_a_report_asks_for_the_same_run(settings):
    spec = make_spec("colored-mnist:0.1:0.2,0.1,0.9", **settings)
    options = vars(build_parser().parse_args(shlex.split(command.text(spec))[1:]))
    assert (
        make_spec(**{name: value for name, value in options.items() if name in RunSpec.model_fields}) == spec
    )


def test_a_bundle_opens_whole_in_another_installation_and_only_once(exported, cli, tmp_path):
    file = tmp_path / "run.json"
    file.write_text(json.dumps(exported), encoding="utf-16")  # as PowerShell's > writes it
    status, output, _ = cli("runs", "open", file, "--json")
    there = json.loads(output)
    assert status == 0 and there["notes"][0] == bundle.FROM_ELSEWHERE
    for key in ("title", "spec", "verdict", "results", "selections"):
        assert there[key] == json.loads(json.dumps(exported[key]))
    assert opened(exported).id == there["id"] and len(store.newest_first()) == 1


def test_a_bundles_results_are_never_reused_and_go_with_its_run(exported):
    run = opened(exported)
    keys = run.report.folds[0].trainings[0].trials
    assert finished_trials.tallies(keys) and not finished_trials.tallies(exported["tallies"])
    assert store.find(run.spec) is None
    owners.delete(run.id)
    assert not finished_trials.tallies(keys)


def test_the_first_releases_bundle_opens():
    run = store.get(bundle.open_file((STORED / "bundle.json").read_bytes()))
    expected = json.loads((STORED / "summary.json").read_text(encoding="utf-8"))
    assert summarise(run)["results"][0]["by_class"] == expected["results"][0]["by_class"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 2}, "newer SDA Lab"),
        ({"status": "cancelled"}, "had not finished"),
        ({"tallies": {}}, "damaged"),
        ({"seconds": "long"}, "seconds"),
    ],
)
def test_a_bad_bundle_is_refused_and_adds_nothing(exported, changes, words):
    with pytest.raises(LabError, match=words):
        opened(exported | changes)
    with pytest.raises(LabError, match="not JSON"):
        bundle.open_file(json.dumps(exported).encode()[:-9])
    assert not store.newest_first()


def test_a_new_runs_report_has_its_images_versions_and_command(cli, tmp_path):
    import torch

    _, output, _ = cli(
        "select", "rotated-mnist", "--rule=paper", "--candidates=rotation", "--seeds=1", "--json"
    )
    found = json.loads(output)
    assert cli("runs", "report", found["id"], "-o", tmp_path / "report.html")[0] == 0
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert text.count('alt="A picture of') == 4 * page.PICTURES_EACH
    for words in (
        found["verdict"],
        f"PyTorch {torch.__version__.split('+')[0]}",
        "not that of training",
        "--seeds=1",
    ):
        assert words in text


def test_a_deleted_run_gives_no_hollow_download(exported):
    run = opened(exported)
    owners.delete(run.id)
    for export in (bundle.of_run, page.of_run):
        with pytest.raises(LabError, match="may have been deleted"):
            export(run)


def test_two_runs_are_told_apart_by_rule_recipe_and_seed(exported):
    run = opened(exported)
    run = replace(run, spec=run.spec.but(rule="paper", seed=7, recipe=Recipe.parse("hue+blur")))
    for words in (tables.describe(run), tables.table_of([run]).title, page.of_run(run, with_pictures=False)):
        assert "paper rule, recipe “Hue + Blur”" in words and "seed 7" in words
    assert naming.file_stem(run).startswith("sda-paper-hue-blur-seed-7-")
