import csv
import io
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from scipy import stats

from sda_lab import LabError
from sda_lab.core.data import answers
from sda_lab.core.labelling.choice import Outcome
from sda_lab.core.labelling.rehearsal import TEMPERATURES, Answered, Rehearsed
from sda_lab.core.models import label_tables
from sda_lab.core.models.predictions import Prediction
from sda_lab.core.results import trust
from sda_lab.core.results.labelled import Estimate, LabelledSite
from sda_lab.core.runs import labelling
from sda_lab.core.trials.marks import Marks

SITE = LabelledSite(
    title="",
    pictures=40,
    predictions=[Prediction.of(f"{number}.png", "cat", 0.6) for number in range(40)],
    estimate=Estimate(accuracy=0.9, interval=(0.8, 0.95), source="left-out sites", pictures=100),
)
IN_ORDER = [f"{row}.png" for row in trust.in_checking_order(SITE)]
ODD = ["=1+1.png", "007", "+x.png", "http://a.b/c.png", "é,;.png"]


def test_the_interval_is_scipys_exact_one_and_covers_every_truth():
    intervals = np.array([trust.interval(right, 30) for right in range(31)])
    exact = [stats.binomtest(right, 30).proportion_ci() for right in range(31)]
    np.testing.assert_allclose(intervals, exact, atol=1e-9)
    truths = np.linspace(0, 1, 501)[:, None]
    is_covered = (intervals[:, 0] <= truths) & (truths <= intervals[:, 1])
    assert (stats.binom.pmf(np.arange(31), 30, truths) * is_covered).sum(axis=1).min() >= 0.95


def test_only_random_checks_count_and_all_checks_correct_the_table():
    drawn = {file: "cat" if place < 15 else "dog" for place, file in enumerate(IN_ORDER[:20])}
    checks = trust.Checks(drawn=drawn, picked={IN_ORDER[30]: "dog"})
    assert (trust.estimate(SITE, checks).accuracy, trust.estimate(SITE, checks).pictures) == (0.75, 20)
    table = trust.corrected(SITE, checks)
    assert sum(one.label == "dog" for one in table) == 6 and sum(one.flagged for one in table) == 19
    assert trust.estimate(SITE, trust.Checks(drawn={IN_ORDER[0]: "dog"})) == SITE.estimate


def test_a_taught_picture_counts_by_the_answer_of_a_model_that_was_not_taught_it():
    drawn = dict.fromkeys(IN_ORDER[:20], "cat")
    retrained = SITE.but(untaught=dict(zip(IN_ORDER, ("dog", "dog", "cat"), strict=False)))
    assert trust.estimate(retrained, trust.Checks(drawn=drawn)).accuracy == 0.9


def test_the_temperature_makes_the_confidence_equal_the_accuracy():
    """A lead of 4 in the logits gives a confidence of 3 in 4 at a temperature of 4 / ln 3."""
    rows = tuple(range(400))
    marks = Marks(rows=rows, groups=rows, labels=(0, 1) * 200, predicted=(0, 1) * 150 + (1, 0) * 50)
    answered = Answered(marks=marks, confidences=[1 / (1 + np.exp(-4 / one)) for one in TEMPERATURES])
    outcome = Outcome([Rehearsed(by_domain={"a": {"none": answered}})], ["a"])
    assert outcome.temperature("none") == pytest.approx(4 / np.log(3), rel=0.1)


def test_names_stay_text_in_both_files_and_read_back(tmp_path):
    rows = [Prediction.of(name, "-1", 0.5).as_json() for name in ODD]
    sheet = openpyxl.load_workbook(io.BytesIO(label_tables.as_excel(rows))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [
        (one, "s", None) for one in ODD
    ]
    cells = [
        cell for row in csv.reader(io.StringIO(label_tables.as_csv(rows).decode("utf-8-sig"))) for cell in row
    ]
    assert not any(cell.startswith(("=", "+", "-")) for cell in cells)
    for name in ("labels.csv", "labels.xlsx"):
        label_tables.table_writer(tmp_path / name)(rows)
        assert answers.read(tmp_path / name, ODD, answers.PREDICTIONS) == dict.fromkeys(range(5), "-1")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("File;Label\nC:\\new\\A\\1.PNG;cat\n2.png;dog\nb/1.png;\n", {0: "cat", 2: "dog"}),
        ("file,label\n1.png,cat\n", "could be a/1.png and b/1.png"),
        ("file,label\n9.png,cat\n", "Row 2 of t.csv names “9.png”, which is not among"),
        ("file,label\n2.png,cat\nb/2.png,dog\n", "another class"),
        ("file,label,confidence\n2.png,cat,0.9\n", "looks like a model’s answers"),
        ("file,label,confidence,checked\n2.png,cat,0.9,dog\na/1.png,cat,0.9,\n", {2: "dog"}),
        ("file,colour\n2.png,red\n", "needs the columns “file” and “label”"),
    ],
)
def test_a_table_of_checks_is_read_or_refused_with_the_cause(tmp_path, text, found):
    (table := tmp_path / "t.csv").write_text(text, encoding="utf-8")
    files = ["a/1.png", "b/1.png", "b/2.png"]
    if isinstance(found, dict):
        assert answers.read_checks(table, files) == found
    else:
        with pytest.raises(LabError, match=found):
            answers.read_checks(table, files)


def given_back(path, edits, checks=None):
    """Writes the site's table as the product does, with a person's edits by file, and reads it as checks."""
    rows = [one.as_json() for one in trust.corrected(SITE, checks or trust.Checks())]
    label_tables.table_writer(path)(row | edits.get(row["file"], {}) for row in rows)
    site = SimpleNamespace(files=[one.file for one in SITE.predictions])
    return labelling.read_checks(path, site, ("cat", "dog"))


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx"])
def test_in_our_own_table_only_what_a_person_confirmed_or_changed_is_a_check(tmp_path, name):
    with pytest.raises(LabError, match="only the model’s own answers"):
        given_back(tmp_path / name, {})
    found = given_back(tmp_path / name, {"1.png": {"label": "dog"}, "2.png": {"remark": "Checked"}})
    assert found == trust.Checks(picked={"1.png": "dog", "2.png": "cat"})
    made_on_the_page = trust.Checks(drawn=dict.fromkeys(IN_ORDER[:30], "cat"), picked={IN_ORDER[35]: ""})
    assert given_back(tmp_path / name, {}, made_on_the_page) == made_on_the_page


@pytest.mark.parametrize(
    ("files", "counted"),
    [(IN_ORDER[:30], 30), (IN_ORDER[:31], 30), (IN_ORDER, 40), (IN_ORDER[1:], 0), (IN_ORDER[::2], 0)],
)
def test_only_the_pictures_that_were_drawn_give_an_estimate(tmp_path, files, counted):
    found = given_back(tmp_path / "labels.csv", {file: {"label": "dog"} for file in files})
    estimate = trust.by_checks(SITE, found)
    assert found.every.keys() == set(files) and (estimate.pictures if estimate else 0) == counted
    assert ("give no estimate" in trust.how_far(SITE, found, 2)) == (not counted)


def test_chosen_pictures_that_an_earlier_release_stored_as_drawn_give_no_estimate():
    assert trust.estimate(SITE, trust.Checks(drawn=dict.fromkeys(IN_ORDER[5:25], "dog"))) == SITE.estimate
