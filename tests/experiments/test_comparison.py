import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

from sda_lab import LabError
from sda_lab.core import tables
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.graph_trial import GraphTrial
from sda_lab.core.experiments.methods import METHODS
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.results import comparison
from sda_lab.core.scores import Score, clearly_differ
from sda_lab.core.tables import Cell, Row, Table
from sda_lab.core.training.algorithms.rex import Rex
from sda_lab.core.trials.network_trial import Accuracy
from tests.experiments.short_runs import carry_out
from tests.planted import tinted_digits


def stages(results=None, **settings):
    spec = make_spec("tinted", hold_out="red", **{"rule": "paper"} | settings)
    every = Schedule(RunContext(spec, tinted_digits(20), "cpu")).stages(results or {})
    return [[one for one in stage if not isinstance(one, GraphTrial)] for stage in every]


def test_methods_share_network_data_and_budget_unless_their_settings_are_published():
    finals = stages(methods=[name for name in METHODS if "published" not in name], recipe="hue")[-1]
    # SWAD is defined by a constant rate, and SSN by its classifier for each domain.
    own = {"objective": None, "schedule": "constant", "learning_rate": 1, "experts": 0}
    assert len({(one.plan.but(**own), one.domains, one.fingerprint) for one in finals}) == 1
    assert {one.plan.objective.name for one in finals if one.plan.schedule == "constant"} == {"swad"}


def test_the_weight_with_the_best_validation_accuracy_is_trained():
    results = {
        trial: Accuracy(validation=score)
        for trial, score in zip(stages(methods="irm")[0], (0.7, 0.9, 0.8), strict=True)
    }
    assert {trial.plan.objective.weight for trial in stages(results, methods="irm")[-1]} == {
        METHODS["irm"].weights[1]
    }


def test_the_held_out_domain_has_no_say_in_any_weight():
    real = tinted_digits(40)
    spoiled = replace(real.pool, labels=real.pool.labels ^ (real.pool.domains == 0))
    first, second = (
        carry_out(one, hold_out="red", methods="rex,cdann", seeds=1).folds[0].trainings
        for one in (real, replace(real, pool=spoiled, test=spoiled))
    )
    assert [(one.tried, one.weight) for one in first] == [(one.tried, one.weight) for one in second]
    assert first[0].accuracies[0] == pytest.approx(1 - second[0].accuracies[0])


def test_published_settings_switch_at_their_own_step():
    for name, step in (("irm-published", 190), ("rex-published", 100)):
        plan = stages(methods=name)[-1][0].plan
        assert plan.epochs_for(50_000) == 501
        assert sum((done + 0.5) / 501 < plan.objective.switch for done in range(501)) == step


def test_the_authors_train_with_gentler_colour_than_they_select_with():
    recipes = [stages(methods="all", authors_ranges=flag)[-1][0].recipe for flag in (False, True)]
    assert [len(recipe.steps) for recipe in recipes] == [10, 10]
    assert [recipe.steps[1].range for recipe in recipes] == [(0, 11), (0, 2)]


def test_a_diverged_method_is_reported_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr(Rex, "penalty", lambda _, logits, *__: logits.sum() * float("nan"))
    report = carry_out(tinted_digits(40), methods="erm,rex", seeds=1)
    erm, rex = comparison.of_run("", report).rows
    assert [cell.remark for cell in rex.cells] == ["diverged"] * 3 + [""] * 2
    assert "diverged with REx" in report.verdict
    *by_domain, average, worst = (cell.value for cell in erm.cells)
    assert (average, worst) == (pytest.approx(np.mean(by_domain)), min(by_domain))


def test_methods_that_compare_domains_need_two():
    three = tinted_digits(20)
    two = replace(three, domain_names=three.domain_names[:2], pool=three.pool[:40], test=three.pool[:40])
    with pytest.raises(LabError, match=r"Only one site.*IRM"):
        RunContext(make_spec("tinted", hold_out="red", methods="erm,mixup,irm"), two, "cpu")


def test_within_the_noise_is_welchs_test():
    rng = np.random.default_rng(0)
    for _ in range(200):
        first, second = rng.normal(0, 1, rng.integers(2, 6)), rng.normal(2, 0.5, rng.integers(2, 6))
        assert clearly_differ(Score.of(first), Score.of(second)) == (
            ttest_ind(first, second, equal_var=False).pvalue < 0.05
        )


NAME = r"=a|b *c* <i> 5% & $x_1 \input"
TABLE = Table(
    "T", "Method", (NAME,), (Row(NAME, (Cell(0.9512, 0.0034),)), Row("x", (Cell(0.5),), True)), "Accuracy"
)


def test_csv_keeps_numbers_whole_and_formulas_harmless():
    assert list(csv.reader(io.StringIO(tables.as_csv(TABLE))))[1:] == [
        [f"'{NAME}", f"'{NAME}", "measured", "0.9512", "0.0034", ""],
        ["x", f"'{NAME}", "published", "0.5", "", ""],
    ]


def test_markdown_renders_names_as_text():
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(tables.as_markdown(TABLE))
    cells = [
        [(child.type, child.content) for child in token.children]
        for token in tokens
        if token.type == "inline"
    ]
    assert cells[4:7] == [[("text", NAME)], [("text", "measured")], [("text", "95.1 ± 0.3")]]


def test_latex_escapes_names_and_marks_published_rows():
    latex = tables.as_latex(TABLE)
    assert r"=a\textbar{}b {*}c{*} \textless{}i\textgreater{} 5\% \& \$x\_1 \textbackslash{}input" in latex
    assert r"95.1 $\pm$ 0.3" in latex and "published" in latex
