import csv
import io

import openpyxl
import pytest

from sda_lab import LabError
from sda_lab.core.data import answers
from sda_lab.core.models import label_tables
from sda_lab.core.models.predictions import Prediction
from sda_lab.core.runs import labelling

FILES = [f"{number}.png" for number in range(5)]
ODD = ["=1+1.png", "007", "+x.png", "http://a.b/c.png", "é,;.png"]


def test_names_stay_text_in_both_files_and_read_back(tmp_path):
    rows = [Prediction.of(name, "-1", 0.5).as_json() for name in ODD]
    sheet = openpyxl.load_workbook(io.BytesIO(label_tables.as_excel(rows, {}))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [
        (one, "s", None) for one in ODD
    ]
    cells = [
        cell
        for row in csv.reader(io.StringIO(label_tables.as_csv(rows, {}).decode("utf-8-sig")))
        for cell in row
    ]
    assert not any(cell.startswith(("=", "+", "-")) for cell in cells)
    for name in ("labels.csv", "labels.xlsx"):
        label_tables.table_writer(tmp_path / name)({"predictions": rows})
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


def given_back(path, lines, edits):
    """Writes the table as the product does, with a person's edits by file, and reads it as answers."""
    rows = [one.as_json() | edits.get(one.file, {}) for one in lines]
    label_tables.table_writer(path)({"predictions": rows})
    return labelling.read_answers(path, FILES, ("cat", "dog"), may_add=False)


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx"])
def test_in_our_own_table_only_what_a_person_confirmed_or_changed_is_an_answer(tmp_path, name):
    path, lines = tmp_path / name, [Prediction.of(file, "cat", 0.6) for file in FILES]
    with pytest.raises(LabError, match="only the model’s own answers"):
        given_back(path, lines, {})
    with pytest.raises(LabError, match="not one of the classes"):
        given_back(path, lines, {"1.png": {"label": "dgo"}})
    edits = {"1.png": {"label": "dog"}, "2.png": {"remark": "Checked"}}
    assert given_back(path, lines, edits) == {"1.png": "dog", "2.png": "cat"}
    reviewed = [
        Prediction("0.png", "", 1, "checked"),
        Prediction("1.png", "cat", 0.6, "cannot tell"),
        lines[2],
    ]
    assert given_back(path, reviewed, {}) == {"0.png": "", "1.png": None}


def test_sites_counts_lie_side_by_side_in_excel():
    counts = {
        "=north": [{"label": "=cat", "count": 5, "interval": [3, 8]}],
        "south": [
            {"label": "", "count": 1, "interval": None},
            {"label": "=cat", "count": 2, "interval": [2, 2]},
        ],
    }
    sheet = openpyxl.load_workbook(io.BytesIO(label_tables.as_excel([], counts)))["Counts"]
    titles, _, *rows = sheet.values
    assert titles[1::3] == ("=north", "south") and "f" not in {
        cell.data_type for row in sheet for cell in row
    }
    assert rows == [("=cat", 5, 3, 8, 2, 2, 2), ("none of these", None, None, None, 1, None, None)]
