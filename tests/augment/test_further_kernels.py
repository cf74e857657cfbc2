from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.ndimage import correlate, gaussian_filter
from skimage.color import hed2rgb, rgb2hed
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional as reference

from sda_lab.core.augment.apply import apply, draw
from sda_lab.core.augment.recipe import Recipe


@pytest.fixture
def run(generator):
    def run(text, images):
        (drawn,) = draw(Recipe.parse(text), images.shape, generator)
        return drawn, apply(images, [drawn])

    return run


def assert_rows(result, rows, tolerance=2e-5):
    expected = torch.stack([torch.as_tensor(row, dtype=torch.float32) for row in rows])
    torch.testing.assert_close(result, expected, atol=tolerance, rtol=0)


def test_channel_permutation(run, images):
    drawn, result = run("channel-permutation", images)
    assert_rows(result, map(reference.permute_channels, images, drawn.extra.tolist()))
    assert len(set(map(tuple, run("channel-permutation", torch.rand(99, 3, 1, 1))[0].extra.tolist()))) == 6


def test_greyscale_and_inversion(run, images):
    assert_rows(run("greyscale@1", images)[1], reference.rgb_to_grayscale(images, images.shape[1]))
    assert_rows(run("invert@1", images)[1], reference.invert(images))


def test_gamma(run, images):
    drawn, result = run("gamma", images)
    assert_rows(result, map(reference.adjust_gamma, images, drawn.values[:, 0].tolist()))


def test_blur(run, images):
    drawn, result = run("blur:0.1..15", images)
    sigmas = (drawn.values[:, 0] * min(images.shape[2:]) / 100).tolist()
    assert_rows(
        result, [reference.gaussian_blur(*pair[:1], 39, pair[1]) for pair in zip(images, sigmas, strict=True)]
    )
    assert_rows(
        result[:1], [gaussian_filter(images[0], (0, sigmas[0], sigmas[0]), mode="mirror", truncate=6)]
    )


def test_noise(images, generator):
    (drawn,) = draw(Recipe.parse("noise:0.1..0.1"), images.shape, generator)
    assert (float(drawn.extra.mean()), float(drawn.extra.std())) == pytest.approx((0, 1), abs=0.05)
    torch.manual_seed(5)
    result = apply(images, [replace(drawn, extra=torch.randn_like(images))])
    torch.manual_seed(5)
    assert_rows(result, reference.gaussian_noise(images, sigma=0.1))


def test_cutout_is_one_erased_box_of_the_drawn_area(run, images):
    drawn, result = run("cutout", images)
    for image, cut, area in zip(images, result, drawn.values[:, 0].tolist(), strict=True):
        top, left = (cut[0] == 0).nonzero()[0].tolist()
        height, width = (round(area**0.5 * side) for side in image.shape[1:])
        assert top + height <= image.shape[1] and left + width <= image.shape[2]
        assert torch.equal(cut, reference.erase(image, top, left, height, width, torch.zeros(())))


def test_a_central_crop_is_torchvisions_and_no_crop_has_a_dark_edge(run, generator):
    images = torch.rand(2, 3, 24, 32, generator=generator)
    (drawn,) = draw(Recipe.parse("crop:0.25..0.25"), images.shape, generator)
    result = apply(images, [replace(drawn, extra=torch.full((2, 2), 0.5))])
    expected = reference.resized_crop(images, 6, 8, 12, 16, [24, 32], antialias=False)
    assert_rows(result[..., 1:-1, 1:-1], expected[..., 1:-1, 1:-1])
    assert run("crop", torch.ones(200, 1, 9, 14))[1].min() > 0.999


def test_quarter_turns(run, images):
    drawn, result = run("quarter-turn", images)
    angles = drawn.extra[:, 0].tolist()
    assert set(angles) == {0, 90, 180, 270}
    turned = zip(images, angles, strict=True)
    assert_rows(
        result, [reference.affine(*pair, [0, 0], 1, [0, 0], InterpolationMode.BILINEAR) for pair in turned]
    )


def test_stain_scales_and_shifts_scikit_images_dye_amounts(run):
    unit = -np.log(1e-6)  # scikit-image measures optical density in these
    tissue = hed2rgb(np.random.default_rng(0).uniform(0.3, 0.8, (5, 6, 7, 3)) / unit)
    drawn, result = run("stain", torch.tensor(tissue - 1 / 255, dtype=torch.float32).movedim(3, 1))
    gains, offsets = drawn.values.numpy()[:, None, None, :3], drawn.values.numpy()[:, None, None, 3:]
    expected = hed2rgb(rgb2hed(tissue) * (1 + gains) + offsets / unit) - 1 / 255
    assert_rows(result.movedim(1, 3), expected)


def test_random_convolution_is_each_images_own_filter(run, images):
    drawn, result = run("random-convolution", images)
    for image, got, share, filters in zip(
        images.numpy(), result, drawn.values.numpy(), drawn.extra, strict=True
    ):
        filtered = [
            sum(correlate(*pair, mode="nearest") for pair in zip(image - 0.5, row, strict=True))
            for row in filters
        ]
        assert_rows(got, ((1 - share) * image + share * (np.array(filtered) + 0.5)).clip(0, 1))


def test_fourier_changes_amplitudes_and_keeps_phases(run, images):
    faint = 0.3 + images / 20  # so that nothing is clipped
    ratio = torch.fft.fft2(run("fourier:0.2..0.2", faint)[1].double()) / torch.fft.fft2(faint.double())
    assert ratio.angle().abs().max() < 0.01
    assert 0.1 < ratio.abs().log().std() < 0.25


def test_fourier_interpolates_its_gains_between_octaves(run, images):
    drawn, result = run("fourier", images)
    down, across = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in images.shape[2:]), indexing="ij")
    octaves = np.log2(1 + np.hypot(down, across))
    for image, ours, spread, log_gains in zip(images, result, drawn.values, drawn.extra, strict=True):
        gains = np.exp([np.interp(octaves, range(6), spread * row) for row in log_gains])
        assert_rows(ours, np.fft.ifft2(np.fft.fft2(image) * gains).real.clip(0, 1))
