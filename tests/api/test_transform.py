import pickle
from random import uniform

import numpy as np
import pytest
import torch
from numpy.random import rand
from PIL import Image
from torch.utils.data import DataLoader
from torchvision.transforms import v2

import sda_lab
from sda_lab import LabError
from sda_lab.core.augment import own
from tests.api import sites

PIXELS = np.random.default_rng(0).integers(256, size=(20, 24, 3), dtype=np.uint8)


def test_every_form_of_image_gives_what_torchvision_gives():
    tensor = v2.functional.to_image(PIXELS)
    expected = v2.functional.adjust_hue(tensor / 255, 0.2).flip(2).as_subclass(torch.Tensor)
    transform = pickle.loads(pickle.dumps(sda_lab.transform("hue:0.2..0.2+hflip@1")))
    for image in (PIXELS, PIXELS / 255, Image.fromarray(PIXELS).convert("RGBA"), tensor, tensor / 255):
        torch.testing.assert_close(v2.Compose([transform])(image), expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(
        transform(np.stack([PIXELS] * 2)), torch.stack([expected] * 2), atol=1e-4, rtol=0
    )
    assert transform(PIXELS[..., 0]).shape == (1, 20, 24)
    with pytest.raises(LabError, match="before any Normalize"):
        transform(tensor / 128 - 1)


def test_a_fitted_step_borrows_from_the_training_domains_alone():
    with pytest.raises(LabError, match="borrows from training images"):
        sda_lab.transform("colour-transfer")
    transform = sda_lab.transform("colour-transfer", data=sites.arrays(), hold_out="site")
    torch.manual_seed(0)
    # Each site's tint is in a channel of its own, and the held-out site's is blue.
    brightest = {int(transform(PIXELS).mean(dim=(1, 2)).argmax()) for _ in range(40)}
    assert brightest == {0, 1}


def test_what_is_kept_in_use_and_the_code_come_with_it():
    transform = sda_lab.transform("wobble+standardise")
    exec(transform.code(), namespace := {})
    torch.testing.assert_close(transform.in_use(PIXELS), namespace["in_use"](PIXELS), check_dtype=False)
    with pytest.raises(LabError, match="“Small tilts” or “Evened colours”"):
        transform.code("albumentations")
    with pytest.raises(LabError, match="your own code"):
        sda_lab.transform(own.adopt(torch.sqrt, "root", 16, 3)).code()


def test_spawned_workers_apply_own_and_fitted_steps_and_draw_apart():
    def painted(image):
        return torch.stack(
            [image[0], torch.full_like(image[1], rand()), torch.full_like(image[2], uniform(0, 1))]
        )

    name = own.adopt(painted, "painted", 16, 3)
    transform = sda_lab.transform(f"fourier-mix+{name}", data=sites.arrays())
    loader = DataLoader(
        [PIXELS] * 6, None, num_workers=2, collate_fn=transform, multiprocessing_context="spawn"
    )
    drawn = torch.stack([*loader])
    assert [len(channel.unique(dim=0)) for channel in drawn.unbind(1)] == [6, 6, 6]
    assert not drawn[:, 1:].std(dim=(2, 3)).round(decimals=5).any()
    rand(), uniform(0, 1)
    assert own.adopt(painted, "painted", 16, 3) == name
