import io
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.transforms.v2.functional import resize

from sda_lab.core.augment.apply import apply, augment, draw, fit
from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.export import torchvision_code
from sda_lab.core.augment.preparation import with_channels
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.decode import decode
from tests.files import encoded


def exported(text, name="transform"):
    namespace = {}
    exec(torchvision_code(Recipe.parse(text)), namespace)
    return namespace[name]


@pytest.mark.parametrize(
    "text",
    [
        "none",
        "brightness:1.4..1.4+contrast:0.6..0.6+saturation:2..2+hue:0.2..0.2",
        "hflip@1+rotation:33..33+gamma:1.5..1.5+vflip@1",
        "shear:7..7+invert@1",
        "scale:0.7..0.7+greyscale@1+hflip@0",
        "translate:0.15..0.15",
        "hue:0.1..0.1+rotation:40..40+blur:6..6+hflip@1+shear:9..9+translate:-0.1..-0.1+scale:1.3..1.3",
        "stain:0.15..0.15",
        "wobble:0.2..0.2+hflip@1",
        "colour-jitter:-0.7..-0.7+standardise",
    ],
)
def test_with_nothing_left_to_chance_the_pixels_are_ours(text, images, generator):
    theirs = torch.stack(list(map(exported(text), images)))
    torch.testing.assert_close(theirs, augment(images, Recipe.parse(text), generator), atol=3e-4, rtol=0)


@pytest.mark.parametrize(
    "text", [*CATALOGUE, "noise@0.3", "rotation:0..90@0.5+crop+hflip", "translate:0..0.3"]
)
def test_every_pixel_has_our_mean_and_spread(text, generator):
    count = 600
    image = resize(torch.rand(3, 5, 6, generator=generator), [20, 24])
    transform = exported(text)
    torch.manual_seed(0)
    theirs = torch.stack([transform(image) for _ in range(count)])
    ours = augment(image.repeat(count, 1, 1, 1), Recipe.parse(text), generator)
    # Their means may differ by a few standard errors.
    allowed = 5 * ((theirs.var(dim=0) + ours.var(dim=0)) / count).sqrt() + 2e-3
    assert ((theirs.mean(dim=0) - ours.mean(dim=0)).abs() < allowed).all()
    assert float(theirs.std(dim=0).mean()) == pytest.approx(float(ours.std(dim=0).mean()), rel=0.1)


@pytest.mark.parametrize("name", ["colour-transfer", "fourier-mix"])
def test_a_fitted_step_borrows_from_the_images_that_it_has_seen(name, images, generator):
    recipe, (image, other) = Recipe.parse(f"{name}:0.7..0.7"), (images[0] / 2, images[1].sqrt())
    ours = apply(image[None], draw(recipe, image[None].shape, generator, fit(recipe, other[None])))[0]
    transform = exported(recipe.text)
    torch.manual_seed(0)
    for _ in range(200):
        transform(other)
    torch.testing.assert_close(transform(image), ours, atol=3e-4, rtol=0)


def test_steps_that_are_kept_in_use_are_exported_for_use_too(images, generator):
    in_use = exported("any-angle+colour-jitter+standardise", "in_use")
    ours = augment(images, Recipe.parse("standardise"), generator)
    torch.testing.assert_close(torch.stack([*map(in_use, images)]), ours)


@pytest.mark.parametrize("mode", ["RGBA", "CMYK", "P", "LA", "L", "1", "I;16"])
def test_a_pillow_image_of_any_mode_gives_what_the_app_gives(mode, generator):
    noise = np.random.default_rng(0).integers(256, size=(20, 20, 4), dtype=np.uint8)
    image = (
        Image.fromarray(noise[..., 0] * np.uint16(257))
        if mode == "I;16"
        else Image.fromarray(noise).convert(mode)
    )
    content, text = encoded(image, "tiff" if mode == "CMYK" else "png"), "hue:0.2..0.2+rotation:30..30"
    for channels in (3, 1):
        exec(torchvision_code(Recipe.parse(text), channels), namespace := {})
        pixels = torch.from_numpy(with_channels(decode(content, 20), channels).copy())
        ours = augment(pixels[None] / 255, Recipe.parse(text), generator)[0]
        torch.testing.assert_close(
            namespace["transform"](Image.open(io.BytesIO(content))), ours, atol=5e-3, rtol=0
        )


def test_a_file_carries_only_the_kernels_that_it_needs():
    assert "KERNELS" not in torchvision_code(Recipe.parse("hue+rotation+hflip"))
    assert set(exported("gamma+quarter-turn", "KERNELS")) == {"gamma", "quarter-turn", "rotation"}


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_step_takes_grey_and_oblong_images_and_leaves_them_unchanged(name, images):
    before = images[0].clone()
    assert exported(f"{name}@1")(images[0]).shape == before.shape and torch.equal(images[0], before)


def test_the_file_runs_by_itself_on_a_pillow_image(tmp_path):
    use = """
import pickle, sys
from PIL import Image
result = transform(Image.new("RGB", (30, 20), "teal"))
pickle.dumps(transform)  # A DataLoader sends it to its workers.
print(tuple(result.shape), result.dtype, "sda_lab" in sys.modules)
"""
    (tmp_path / "recipe.py").write_text(torchvision_code(Recipe.parse("+".join(CATALOGUE))) + use)
    output = subprocess.check_output([sys.executable, "recipe.py"], cwd=tmp_path, text=True)
    assert output.strip() == "(3, 20, 30) torch.float32 False"
