"""Pillow plants each difference, and the survey must name it."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.images import Dataset, ImageSet
from sda_lab.core.labelling import covering
from sda_lab.core.labelling.survey import Survey
from sda_lab.core.models import familiarity
from sda_lab.core.training.plan import Member, Plan
from sda_lab.core.trials.trial import Hooks
from tests.labelling.shapes import CLASSES, blurred, scaled, shape, turned


def pixels(images):
    return np.stack([np.moveaxis(np.asarray(one), 2, 0) for one in images])


def noisy(image):
    grain = np.random.default_rng(image.getpixel((0, 0))).normal(0, 25, (32, 32, 3))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="module")
def survey():
    rng, rows = np.random.default_rng(0), np.arange(180)
    looks = (scaled(1, 1, 1), scaled(0.8, 0.8, 0.8))
    images = ImageSet(
        pixels(looks[row % 2](shape(CLASSES[row % 3], rng)) for row in rows), rows, rows % 3, rows % 2, rows
    )
    dataset = Dataset("", CLASSES, ("a", "b"), images, images, "")

    def survey(look, classes=CLASSES):
        own = np.random.default_rng(1)
        new = pixels(look(shape(classes[row % len(classes)], own)) for row in range(45))
        trial = Survey(fingerprint="", domains=("a", "b"), seed=0, device="cpu", site="")
        return trial.perform(replace(dataset, unlabelled=new), Hooks())

    return survey


@pytest.mark.parametrize(
    ("look", "words", "step"),
    [
        (scaled(0.4, 0.4, 0.4), "darker, with about 4", "none"),
        (scaled(0.8, 0.9, 1.3), "bluer", "none"),
        (scaled(1.3, 0.9, 0.9), "redder", "none"),
        (blurred, "blurred", "blur"),
        (noisy, "noisier", "noise:0..0."),
        (turned(-60), "turned by about 60° clockwise", "rotation:-15..75"),
        (turned(90), "turned by about 90° anticlockwise", "rotation:-105..15"),
    ],
)
def test_the_planted_difference_comes_first_and_is_covered(survey, look, words, step):
    found = survey(look)
    first = found.differences[0]
    assert words in first.sentence and first.is_outside and len(first.pairs) == 4

    def covered(network, recipe="none", allowed=None):
        member = Member(plan=Plan(network=network, side=32), recipe=Recipe.parse(recipe))
        return covering.with_steps_for(member, found.differences, allowed).recipe.text

    assert step in covered("cnn") and covered("cnn", "hflip", {"hflip"}) == "hflip"
    assert covered("discriminant") == (step if "rotation" in step else "none")


@pytest.mark.parametrize("classes", [CLASSES, ["ring"], ["bar"]])
def test_a_site_like_the_labelled_ones_differs_in_nothing_whatever_its_classes(survey, classes):
    assert survey(scaled(0.9, 0.9, 0.9), classes).differences == ()


def test_a_site_like_one_of_the_labelled_ones_is_not_outside(survey):
    assert not any(one.is_outside for one in survey(scaled(0.8, 0.8, 0.8)).differences)


@pytest.mark.parametrize("look", [scaled(1, 1, 1), scaled(0.5, 0.5, 0.7)])
def test_only_pictures_of_something_else_are_unusual(look):
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8))
    rng = np.random.default_rng(0)
    known = pixels(scaled(*[1 - row % 2 / 5] * 3)(shape(CLASSES[row % 3], rng)) for row in range(180))
    new = pixels(
        [
            *(look(shape(CLASSES[row % 3], rng)) for row in range(45)),
            noise,
            Image.new("RGB", (32, 32), "lime"),
        ]
    )
    assert familiarity.strangers(*(familiarity.described(one, 3) for one in (known, new))) == [45, 46]
