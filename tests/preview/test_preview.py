import numpy as np
import pytest
import torch

from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.recipe import Recipe, Step
from sda_lab.core.preview import cautions, pictures
from sda_lab.core.training.feed import ImageFeed
from tests.planted import tinted_digits


def tinted():
    return pictures.as_floats(tinted_digits(16).pool.pixels())


def test_the_preview_is_what_training_is_fed():
    recipe, images = Recipe.parse("hue+rotation+noise"), tinted_digits(5).pool
    feed = ImageFeed(images, images.labels, [recipe], 28, torch.device("cpu"))
    fed = feed.inputs(torch.zeros(6, dtype=torch.long), [torch.Generator().manual_seed(9)])
    shown = pictures.draws_of(images.pixels()[0], recipe, 6, seed=9)
    assert np.array_equal(shown, pictures.as_pixels(fed))


def test_a_sweep_runs_from_end_to_end_and_says_where_it_is():
    picture = tinted_digits(5).pool.pixels()[0]
    swept = pictures.sweep(picture, Step.parse("rotation:0..180@0.1"), 3, seed=0)
    assert [caption for _, caption in swept] == ["0°", "90°", "180°"]
    assert np.array_equal(swept[1][0], np.rot90(picture, -1, axes=(1, 2)))


@pytest.mark.parametrize(
    ("recipe", "channels", "words"),
    [
        ("hue", 1, "Hue does nothing to these pictures: they are grey."),
        ("greyscale@1+saturation", 3, "Saturation does nothing alongside the other steps."),
        ("scale:1..1", 3, "at this range and probability"),
        ("invert@0", 3, "at this range and probability"),
        ("brightness:0..0+hue", 3, "Brightness wipes out 100%"),
        ("translate:0.9..1", 3, "Translation wipes out 100%"),
        ("noise:1..1", 3, "Noise wipes out"),
        ("contrast:0.2..0.2+brightness:0.2..0.2", 3, "The recipe as a whole wipes out"),
    ],
)
def test_cautions(recipe, channels, words):
    (caution,) = cautions.check(tinted()[:, :channels], Recipe.parse(recipe))
    assert words in caution


@pytest.mark.parametrize("name", CATALOGUE)
def test_no_default_draws_a_caution_on_coloured_digits(name):
    assert cautions.check(tinted(), Recipe.parse(name)) == []
