import pytest

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.paper.published import published
from sda_lab.core.scores import Score
from sda_lab.core.selection import paper


@pytest.mark.parametrize(
    ("column", "selected"),
    [(0, {"rotation"}), (1, {"hue", "translate"}), (2, {"brightness", "contrast", "saturation", "hue"})],
)
def test_table_6_gives_the_published_selections(column, selected):
    cells = {name: published("6").cells(name)[column] for name in published("6").values}
    scores = {name: Score(cell.value, cell.error) for name, cell in cells.items()}
    assert set(paper.select(scores)) == selected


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
            "35% of pictures, against 90% with no augmentation and 33% by guessing.",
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
