import pytest
import torch

from sda_lab.core.augment.apply import apply, augment, draw, fit
from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.recipe import Recipe, Step

pytestmark = pytest.mark.parametrize("name", CATALOGUE)


def test_stays_finite_and_in_range_on_flat_images_at_any_strength(name, images, generator):
    images[0], images[1], images[2] = 0, 1, 0.5
    before = images.clone()
    strength = CATALOGUE[name].strength
    ranges = [strength.default, *((limit, limit) for limit in strength.limits)] if strength else [None]
    for span in ranges:
        result = augment(images, Recipe(steps=[Step(name=name, range=span, probability=1)]), generator)
        assert result.shape == images.shape
        assert ((result >= 0) & (result <= 1)).all()
    assert torch.equal(images, before)


def test_copies_of_one_image_get_their_own_draws(name, generator):
    copies = torch.rand(1, 3, 16, 16, generator=generator).repeat(16, 1, 1, 1)
    recipe = Recipe.parse(name)
    fitted = fit(recipe, torch.rand(8, 3, 16, 16, generator=generator) ** torch.arange(1, 9).view(8, 1, 1, 1))
    spread = apply(copies, draw(recipe, copies.shape, generator, fitted)).std(dim=0).max()
    assert (spread > 0.01) != CATALOGUE[name].is_kept_in_use


def test_a_draw_replays(name, images, generator):
    draws = draw(Recipe.parse(name), images.shape, generator, fit(Recipe.parse(name), images))
    assert torch.equal(apply(images, draws), apply(images, draws))
