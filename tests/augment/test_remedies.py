import numpy as np
import pytest
import torch
from scipy import ndimage
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional

from sda_lab.core.augment.apply import apply, augment, draw, fit
from sda_lab.core.augment.preparation import mean_over_views
from sda_lab.core.augment.recipe import Recipe


def borrowed(text, images, other, generator):
    recipe = Recipe.parse(text)
    return apply(images, draw(recipe, images.shape, generator, fit(recipe, other[None])))


def test_borrowed_colours_have_the_other_images_mean_and_spread(images, generator):
    other = 0.3 + 0.3 * images[0]
    result = borrowed("colour-transfer", images, other, generator)
    for moment in (torch.mean, torch.std):
        expected = moment(other, dim=(1, 2)).expand(len(images), -1)
        torch.testing.assert_close(moment(result, dim=(2, 3)), expected, atol=2e-3, rtol=0)


def test_a_borrowed_style_has_the_other_images_amplitudes_and_its_own_phases(images, generator):
    other = 0.4 + 0.2 * images[1]
    result = borrowed("fourier-mix:1..1", images[:1], other, generator)[0].numpy()
    expected = np.fft.ifft2(np.abs(np.fft.fft2(other)) * np.exp(1j * np.angle(np.fft.fft2(images[0])))).real
    np.testing.assert_allclose(result, expected, atol=1e-3)


def test_standardising_undoes_any_exposure_and_cast(images, generator):
    cast = 0.1 + images * torch.linspace(0.5, 0.8, images.shape[1])[:, None, None]
    first, second = (augment(one, Recipe.parse("standardise"), generator) for one in (images, cast))
    torch.testing.assert_close(first, second, atol=2e-3, rtol=0)
    assert (float(first[0, 0].mean()), float(first[0, 0].std())) == pytest.approx((0.5, 0.15), abs=1e-3)


@pytest.mark.parametrize("side", [24, 96])
def test_any_angle_is_a_turn_and_a_mirror_with_the_edge_in_the_corners(side, generator):
    images = functional.resize(torch.rand(6, 1, 6, 6, generator=generator), [side, side])
    (drawn,) = draw(Recipe.parse("any-angle:0..0"), images.shape, generator)
    assert set(drawn.extra[:, 1].tolist()) == {-1, 1}
    for image, result, (angle, sign) in zip(
        images, apply(images, [drawn]), drawn.extra.tolist(), strict=True
    ):
        expected = ndimage.rotate(image[0].numpy(), -angle, reshape=False, order=1, mode="nearest")
        np.testing.assert_allclose(result[0], expected[:, :: int(sign)], atol=0.02)


def test_colour_jitter_changes_exposure_channels_contrast_and_saturation_in_turn(images, generator):
    (drawn,) = draw(Recipe.parse("colour-jitter"), images.shape, generator)
    factors = np.exp(drawn.values.numpy() * [0.4, 0.25, 0.25, 0.25, 0.5, 0.7])
    for image, ours, (exposure, *gains, contrast, saturation) in zip(
        images.numpy(), apply(images, [drawn]), factors, strict=True
    ):
        lit = image * exposure * (np.reshape(gains, (3, 1, 1)) if len(image) == 3 else 1)
        hard = lit.mean() + contrast * (lit - lit.mean())
        vivid = hard.mean(axis=0) + saturation * (hard - hard.mean(axis=0))
        np.testing.assert_allclose(ours, vivid.clip(0, 1), atol=1e-5)


@pytest.mark.parametrize("name", ["wobble", "any-angle"])
def test_a_tilt_a_zoom_and_a_shift_are_scipys(name, images, generator):
    (drawn,) = draw(Recipe.parse(name), images.shape, generator)
    sides = np.array(images.shape[2:])
    for row, ours in enumerate(apply(images, [drawn])):
        zoom, *others, right, down = drawn.values[row].tolist()
        if name == "wobble":
            stretch, degrees, reach = 0.4 * others[0], 48 * others[1], 0.3
            factors = np.exp([zoom - stretch, zoom + stretch])
        else:
            (degrees, mirror), reach = drawn.extra[row].tolist(), 0.25
            factors = np.exp(zoom) * np.array([1, mirror])
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        matrix, centre = np.array([[cos, -sin], [sin, cos]]) / factors, (sides - 1) / 2
        offset = centre - matrix @ centre + reach * sides * [down, right]
        expected = ndimage.affine_transform(images[row, 0], matrix, offset, order=1, mode="nearest")
        np.testing.assert_allclose(ours[0], expected, atol=1e-4)


def test_eight_views_give_one_answer_however_the_image_lies(generator):
    images, weights = torch.rand(2, 3, 8, 8, generator=generator), torch.rand(192, 4, generator=generator)
    first, second = (
        mean_over_views(lambda view: (view.flatten(1) @ weights).sin(), one, 8)
        for one in (images, images.rot90(1, (2, 3)).flip(2))
    )
    torch.testing.assert_close(first, second)


@pytest.mark.parametrize("channels", [1, 3])
def test_each_change_of_tone_is_torchvisions(channels, generator):
    images = torch.rand(64, channels, 40, 30, generator=generator) ** 2 * 0.9
    images[::5] = 0.5
    (drawn,) = draw(Recipe.parse("any-tone"), images.shape, generator)
    names = (
        "Brightness",
        "Color",
        "Contrast",
        "Sharpness",
        "Posterize",
        "Solarize",
        "AutoContrast",
        "Equalize",
    )
    policy, found = v2.TrivialAugmentWide(), apply(images, [drawn])
    assert len(drawn.extra.unique()) == len(names)
    for image, ours, (amount,), which in zip(images, found, drawn.values.tolist(), drawn.extra, strict=True):
        by_name = {"Posterize": 8 - round(6 * abs(amount)), "Solarize": 1 - abs(amount)}
        magnitude = by_name.get(names[which], 0.99 * amount)
        theirs = policy._apply_image_or_video_transform(image, names[which], magnitude, None, policy._fill)
        torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=0)
