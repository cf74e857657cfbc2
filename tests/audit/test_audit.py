import json
import re

import numpy as np
import pytest
from PIL import ImageDraw
from scipy.stats import mannwhitneyu, norm

import sda_lab
from benchmarks.planted_shortcuts import write_world
from sda_lab.core.audit import association, cues
from sda_lab.core.data.images import ImageSet
from tests.files import picture, sites, write_folder
from tests.labelling.shapes import CLASSES, shape, write_site


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("corner", "a corner (the top right)"),
        ("border", "the border"),
        ("background", "the background (its colour)"),
        ("colour", "A real difference between the classes would hold at both"),
        ("site", "The site gives the class away"),
        ("quality", "JPEG quality"),
    ],
)
def test_a_planted_shortcut_is_named(tmp_path, kind, words):
    write_world(tmp_path / "world", 0, kind, each=30)
    found = sda_lab.audit(tmp_path / "world")
    assert found["shortcut"] is True
    assert words in found["findings"][0] and not accused(found)[1:]


def accused(found):
    return [one for one in found["findings"] if " alone picks " in one]


def marked(*drawings):
    """Shapes at three sites. The drawings follow the first class nine times in ten."""
    rng, rows = np.random.default_rng(0), []
    for number in range(180):
        label = CLASSES[number % 2]
        image = shape(label, rng, 48)
        for draw in drawings if (label == CLASSES[0]) == (rng.random() < 0.9) else ():
            draw(ImageDraw.Draw(image))
        rows.append((image, label, number % 3))
    return rows


@pytest.mark.parametrize(("start", "size", "colour"), [(0, 12, "yellow"), (3, 9, "red"), (0, 16, "blue")])
def test_a_large_corner_mark_is_one_finding(start, size, colour):
    box = [start, start, start + size - 1, start + size - 1]
    (finding,) = accused(sda_lab.audit(marked(lambda draw: draw.rectangle(box, colour))))
    assert "a corner (the top left)" in finding


def test_two_causes_that_always_go_together_are_two_findings():
    found = sda_lab.audit(
        marked(
            lambda draw: draw.rectangle([0, 0, 47, 47], outline="black", width=2),
            lambda draw: draw.rectangle([4, 4, 10, 10], "red"),
        )
    )
    assert len(accused(found)) == 2
    assert "the border" in found["verdict"] and "a corner" in found["verdict"]


def patients(count, *, are_shared):
    """Each patient has a background of their own, and a class that nothing shows."""
    rng, table = np.random.default_rng(0), {"image": [], "site": [], "label": [], "patient_id": []}
    for patient in range(count):
        ground = rng.integers(60, 220, 3)
        for number in range(18):
            site = (number if are_shared else patient) % 3
            row = (shape("ring", rng, ground=ground), site, patient % 2, patient)
            for values, value in zip(table.values(), row, strict=True):
                values.append(value)
    return table


def test_a_few_patients_own_looks_are_no_shortcut():
    table = patients(12, are_shared=False)
    assert sda_lab.audit(table, group_column="none")["shortcut"] is True
    found = sda_lab.audit(table)
    assert found["shortcut"] is None and "too few groups" in found["verdict"]
    assert "“patient_id” gives the groups" in found["findings"][-1]


def test_the_split_by_site_scores_no_patient_that_it_trained_on():
    table = patients(16, are_shared=True)
    assert sda_lab.audit(table, group_column="none")["site_split"] > 0.7
    found = sda_lab.audit(table)
    assert found["site_split"] is None and not found["groups"] and not found["shortcut"]
    assert "No model can be tested on a site that is left out" in found["findings"][0]


def test_a_real_difference_in_colour_is_no_alarm_and_is_said_to_be_undecidable(tmp_path):
    write_world(tmp_path / "world", 9, None, each=30)
    found = sda_lab.audit(tmp_path / "world")
    assert found["shortcut"] is False and "cannot tell" in found["findings"][0]
    assert found["random_split"] > 0.9


def test_too_few_images_give_no_answer_but_a_models_groups(tmp_path, cli):
    truth = {
        f"{site}/{name}": label
        for seed, site in enumerate("ab")
        for name, label in write_site(tmp_path / "few" / site, (6, 6), seed).items()
    }
    rows = [f"{name},{label},{'bar' if name.startswith('b/') else label}\n" for name, label in truth.items()]
    (tmp_path / "said.csv").write_text("file,label,prediction\n" + "".join(rows))
    found = json.loads(cli("audit", tmp_path / "few", "--predictions", tmp_path / "said.csv", "--json")[1])
    assert found["shortcut"] is None
    assert [tuple(one.values()) for one in found["groups"]] == [
        ("a", "bar", 6, 1),
        ("a", "corner", 6, 1),
        ("b", "bar", 6, 1),
        ("b", "corner", 6, 0),
    ]
    assert "worst group is “corner” at b" in found["findings"][0]


def test_the_test_is_scipys_and_a_sites_own_look_is_no_link():
    rng, rows = np.random.default_rng(0), np.arange(200)
    domains = rows // 100
    labels = (rng.random(200) < np.where(domains, 0.8, 0.2)).astype(int)
    images, values = (
        ImageSet(np.empty(0), rows, labels, domains, rows),
        (rng.normal(size=200) + labels).round(),
    )
    tests = association._tests(values[:, None], images, 1)
    theirs = mannwhitneyu(
        values[:100][labels[:100] == 1], values[:100][labels[:100] == 0], use_continuity=False
    )
    assert 2 * norm.cdf(-tests.leads[0, 0] / tests.variances[0, 0] ** 0.5) == pytest.approx(theirs.pvalue)
    assert association.links([cues.Measure(cues.BORDER, "", values, 0)], images)
    assert not association.links(
        [cues.Measure(cues.BORDER, "", 5 * domains + rng.normal(size=200), 0)], images
    )


@pytest.mark.parametrize(
    ("names", "said", "words", "is_scored"),
    [
        (("1", "2"), ("0", "1"), "“0”, which is not a class.*places in a list", False),
        (("fox", "hare"), ("0", "1"), "“0” and “1”, which are not classes", False),
        (("fox", "young hare"), ("Fox", "young_hare"), "right on 100% of 10", True),
        (("02", "03"), ("2", "3.0"), "right on 100% of 10", True),
        (
            ("fox", "hare"),
            ("fox", "rabbit"),
            "100% of 4 .*“rabbit”.*all wrong, the model is right on 40%",
            True,
        ),
    ],
)
def test_a_name_that_is_no_class_is_not_counted_as_a_mistake(names, said, words, is_scored, tmp_path):
    files = {one.replace("cat", names[0]).replace("dog", names[1]): png for one, png in sites().items()}
    rows = "".join(f"{file},{said[names.index(file.split('/')[1])]}\n" for file in files)
    # The stray picture has the name of a labelled one, and the last row names none at all.
    (tmp_path / "said.csv").write_text(f"file,label\n{rows}0.png,{said[1]}\nlogo.png,{said[0]}\n")
    data = write_folder(tmp_path / "data", files | {"0.png": picture("green")})
    found = sda_lab.audit(data, predictions=tmp_path / "said.csv")
    assert re.search(words, " ".join(found["findings"])) and "2 rows of the table" in found["findings"][-1]
    assert [one["accuracy"] for one in found["groups"]] == [1] * len(found["groups"])
    assert bool(found["groups"]) == is_scored
