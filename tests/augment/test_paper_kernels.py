import pytest
import torch
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional as reference

from sda_lab.core.augment import geometry, opencv
from sda_lab.core.augment.apply import apply, augment, draw
from sda_lab.core.augment.recipe import Recipe


def affine(image, angle=0.0, shift=(0, 0), scale=1.0, shear=(0, 0)):
    pixels = [round(shift[0] * image.shape[2]), round(shift[1] * image.shape[1])]
    return reference.affine(image, angle, pixels, scale, list(shear), InterpolationMode.BILINEAR)


TORCHVISION = {
    "brightness": reference.adjust_brightness,
    "contrast": reference.adjust_contrast,
    "saturation": reference.adjust_saturation,
    "hue": reference.adjust_hue,
    "rotation": lambda image, angle: affine(image, angle=angle),
    "translate": lambda image, *shift: affine(image, shift=shift),
    "scale": lambda image, factor: affine(image, scale=factor),
    "shear": lambda image, *angles: affine(image, shear=angles),
    "vflip": reference.vertical_flip,
    "hflip": reference.horizontal_flip,
}


@pytest.mark.parametrize("probability", ["@1", "@0.5"])
@pytest.mark.parametrize("name", TORCHVISION)
def test_each_image_matches_torchvision_under_its_own_draw(name, probability, images, generator):
    (drawn,) = draw(Recipe.parse(name + probability), images.shape, generator)
    expected = [
        TORCHVISION[name](image, *values.tolist()) if applied else image
        for image, values, applied in zip(images, drawn.values, drawn.applied, strict=True)
    ]
    torch.testing.assert_close(apply(images, [drawn]), torch.stack(expected), atol=2e-5, rtol=0)


@pytest.mark.parametrize(
    "recipe",
    ["rotation", "shear+scale+rotation+translate+hflip", "translate:-1..1+vflip", "hflip+translate+vflip"],
)
def test_every_way_of_moving_pixels_equals_grid_sample(recipe, generator, monkeypatch):
    pixels = torch.randint(256, (30, 3, 75, 90), generator=generator, dtype=torch.uint8)
    draws = draw(Recipe.parse(recipe), pixels.shape, generator)
    fast = apply(pixels, draws)
    monkeypatch.setattr(geometry, "keeps_pixels_whole", lambda _: False)
    monkeypatch.setattr(opencv, "suits", lambda _: False)
    torch.testing.assert_close(fast, apply(pixels / 255, draws), atol=1e-4, rtol=0)


@pytest.mark.parametrize("tiles", [1, 20])
def test_hue_matches_torchvision_where_channels_tie(tiles, generator):
    levels = torch.tensor([0, 0.5, 1])
    images = torch.cartesian_prod(levels, levels, levels).T.reshape(1, 3, 3, 9).repeat(20, 1, tiles, tiles)
    (drawn,) = draw(Recipe.parse("hue"), images.shape, generator)
    expected = [reference.adjust_hue(*pair) for pair in zip(images, drawn.values[:, 0].tolist(), strict=True)]
    torch.testing.assert_close(apply(images, [drawn]), torch.stack(expected), atol=1e-5, rtol=0)


def test_four_geometric_steps_equal_one_torchvision_affine(images, generator):
    draws = draw(Recipe.parse("shear+scale+rotation+translate"), images.shape, generator)
    rows = zip(images, *(one.values.tolist() for one in draws), strict=True)
    expected = [affine(image, angle[0], shift, scale[0], shear) for image, shear, scale, angle, shift in rows]
    torch.testing.assert_close(apply(images, draws), torch.stack(expected), atol=5e-5, rtol=0)


def test_opposite_turns_cancel_without_blur_even_around_a_colour_step(images, generator):
    recipe = Recipe.parse("rotation:37..37+brightness:1..1+rotation:-37..-37")
    torch.testing.assert_close(augment(images, recipe, generator), images, atol=2e-5, rtol=0)


def test_a_recipe_resamples_once(images, generator, monkeypatch):
    calls = []
    monkeypatch.setattr(
        geometry, "resample", lambda images, matrices, with_edge: calls.append(matrices) or images
    )
    augment(images, Recipe.parse("+".join(TORCHVISION)), generator)
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("brightness", 0, 2),
        ("contrast", 0, 11),
        ("saturation", 0, 11),
        ("hue", -0.5, 0.5),
        ("rotation", 0, 359),
        ("translate", -0.2, 0.2),
        ("scale", 0.8, 1.2),
        ("shear", -10, 10),
    ],
)
def test_draws_are_uniform_over_the_papers_range(name, low, high, generator):
    (drawn,) = draw(Recipe.parse(name), torch.Size([4000, 3, 8, 8]), generator)
    shares = (drawn.values.sort(dim=0).values - low) / (high - low)
    assert (shares - torch.linspace(0, 1, 4000)[:, None]).abs().max() < 0.03
    assert drawn.applied.all()


def test_flips_take_half_the_images_independently(generator):
    first, second = draw(Recipe.parse("vflip+hflip"), torch.Size([4000, 3, 8, 8]), generator)
    assert first.applied.float().mean() == pytest.approx(0.5, abs=0.03)
    assert (first.applied & second.applied).float().mean() == pytest.approx(0.25, abs=0.03)
