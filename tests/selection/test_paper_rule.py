import pytest
from numpy import array

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.selection import paper
from sda_lab.core.selection.scores import Score

# Table 6 of the paper: mean and standard error on Rotated MNIST, Colored MNIST and PACS.
TABLE_6 = {
    "brightness": [(98.45, 0.24), (50.1524, 0.1527), (96.46, 0.37)],
    "contrast": [(98.64, 0.23), (50.1470, 0.0506), (96.41, 0.37)],
    "saturation": [(98.95, 0.21), (50.1894, 0.0593), (96.03, 0.43)],
    "hue": [(98.66, 0.36), (50.0006, 0.0028), (96.32, 0.41)],
    "rotation": [(64.70, 2.21), (50.0024, 0.0030), (96.59, 0.39)],
    "translate": [(90.84, 1.65), (50.0004, 0.0008), (96.82, 0.34)],
    "scale": [(91.42, 1.34), (50.2082, 0.1327), (97.00, 0.29)],
    "shear": [(91.48, 1.14), (50.2252, 0.1531), (96.82, 0.34)],
    "vflip": [(88.79, 0.50), (50.1560, 0.0140), (96.88, 0.34)],
    "hflip": [(91.98, 0.29), (50.4060, 0.0274), (96.54, 0.33)],
}


@pytest.mark.parametrize(
    ("column", "published"),
    [(0, {"rotation"}), (1, {"hue", "translate"}), (2, {"brightness", "contrast", "saturation", "hue"})],
)
def test_table_6_gives_the_published_selections(column, published):
    scores = {name: Score(*array(row[column]) / 100) for name, row in TABLE_6.items()}
    assert set(paper.select(scores)) == published


def test_standard_error_of_a_known_sample():
    score = Score.of([1, 2, 3, 4, 5])
    assert (score.mean, score.standard_error) == (3, pytest.approx(0.5**0.5))
    assert Score.of([0.4]).standard_error is None


@pytest.mark.parametrize(
    ("hue", "none", "words"),
    [
        (
            Score(0.35, 0.01),
            Score(0.9, 0.01),
            "35% of images, against 90% with no augmentation and 33% by guessing.",
        ),
        (Score(0.33, 0.01), Score(0.35, 0.01), "this pick means little."),
        (Score(0.89, 0.01), Score(0.9, 0.01), "always picks something."),
        (Score(0.8, 0.01), Score(0.9, 0.01), "may not help."),
        (Score(0.35, None), Score(0.9, None), "luck."),
    ],
)
def test_the_verdict_is_honest_about_a_weak_pick(hue, none, words):
    verdict = paper.verdict({Recipe.parse("hue"): hue, Recipe.parse("scale"): Score(0.95, 0.01)}, none, 1 / 3)
    assert verdict.startswith("The paper’s rule selected hue:") and verdict.endswith(words)
