"""A table says where its figures come from, and names a winner only among like runs."""

from dataclasses import replace
from datetime import datetime

import pytest

from sda_lab.core import balance, tables
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.experiments.spec import RunSpec
from sda_lab.core.results.balanced import Balanced
from sda_lab.core.results.report import Fold, Progress, Report, Training
from sda_lab.core.runs.store import Run
from sda_lab.core.runs.tables import table_of


def run_of(data, fingerprint, accuracy, seeds=1, guessing=0.5, is_imported=False):
    measured = balance.Measured(accuracy, 1e-4, 1000, 1000)
    training = Training(
        method="erm",
        recipe=Recipe(),
        seeds=seeds,
        accuracies=[accuracy],
        validation=[accuracy],
        curves=[],
        balanced=Balanced(by_seed=[accuracy], measured=measured, guessing=guessing, images=1000),
    )
    report = Report(
        device="cpu",
        fingerprint=fingerprint,
        is_imported=is_imported,
        folds=[Fold(held_out="test", held_out_title="test", trainings=[training])],
        progress=Progress(activity="", share_done=1, seconds_left=0),
    )
    spec = RunSpec(data=data, methods=["erm"])
    return Run("id", "Digits", spec, "finished", datetime(2020, 1, 1), 1, "", report.model_dump_json())


@pytest.mark.parametrize(
    ("first", "second", "has_winner"),
    [
        (("colored-mnist", "a"), ("colored-mnist:test=0.1", "b"), False),
        (("colored-mnist", "a"), ("colored-mnist", "of another seed"), True),
        (("folder", "a"), ("folder", "after its files changed"), False),
        (("folder", "a"), ("copy-of-the-folder", "a"), True),
        (("folder", ""), ("another", ""), False),
    ],
)
def test_a_winner_is_named_only_on_the_same_data(first, second, has_winner):
    table = table_of([run_of(*first, 0.6), run_of(*second, 0.9)])
    assert ("run B is best" in table.verdict) == has_winner != ("different data" in table.verdict)


def test_runs_that_guess_differently_get_no_common_level():
    assert table_of([run_of("a", "a", 0.6), run_of("b", "b", 0.9, guessing=0.1)]).guessing == (None,)


@pytest.mark.parametrize("export", [*(one.write for one in tables.FORMATS.values()), tables.as_json])
def test_every_export_says_what_is_cancelled_or_imported(export):
    own, imported = run_of("a", "a", 0.6), run_of("a", "a", 0.6, is_imported=True)
    cancelled = replace(run_of("a", "a", 0.9, seeds=3), status="cancelled")
    texts = [str(export(table_of([one]))) for one in (own, imported, cancelled)]
    assert "imported" not in texts[0] and "unfinished" not in texts[0]
    assert "imported" in texts[1] and "unfinished" in texts[2] and "1 of 3 repeats" in texts[2]
    assert "measured" not in texts[1] + texts[2]
    assert "is best" not in table_of([own, cancelled]).verdict
