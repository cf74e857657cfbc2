"""The guarded rule on JPEG folders that scikit-image made from other pictures, read as a user's would be.

`python -m benchmarks.other_folders DATA DOMAIN` takes the pictures from one domain of any data set.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from skimage import color, filters, io, transform, util

from benchmarks.planted_worlds import CANDIDATES
from sda_lab.core.data.catalogue import locate, open_dataset
from sda_lab.core.data.images import ImageSet
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.selection.guarded.rule import GuardedRule
from sda_lab.core.trials.trial import Hooks

IMAGES, SIDE = 600, 64


def turned_hue(image: np.ndarray, site: int) -> np.ndarray:
    hsv = color.rgb2hsv(image)
    hsv[..., 0] = (hsv[..., 0] + site / 4) % 1
    return color.hsv2rgb(hsv)


# By the augmentation that undoes each.
MARKS = {
    "hue": turned_hue,
    "brightness": lambda image, site: image * (1, 0.7, 0.45)[site],
    "rotation": lambda image, site: transform.rotate(image, 25 * site),
    "vflip": lambda image, site: image[::-1] if site == 1 else image,
    "translate": lambda image, site: transform.warp(
        image, transform.AffineTransform(translation=(6 * site, 0))
    ),
    "blur": lambda image, site: filters.gaussian(image, 0.8 * site, channel_axis=2),
    "noise": lambda image, site: util.random_noise(image, var=(0.06 * site) ** 2, rng=int(image.sum())),
}
CASES = [(), (), *((mark,) for mark in MARKS), ("hue", "rotation"), ("brightness", "vflip"), ("hue", "blur")]


def write(pictures: ImageSet, marks: tuple[str, ...], seed: int, root: Path) -> None:
    """In half of the images, the site follows the class."""
    rng = np.random.default_rng(seed)
    some = pictures[rng.permutation(len(pictures))[:IMAGES]]
    sites = np.where(rng.random(len(some)) < 0.5, some.labels % 3, rng.integers(3, size=len(some)))
    for number, (pixels, label, site) in enumerate(zip(some.pixels(), some.labels, sites, strict=True)):
        image = transform.resize(np.moveaxis(pixels, 0, 2), (SIDE, SIDE))
        for mark in marks:
            image = MARKS[mark](image, site)
        (folder := root / f"site {site}" / str(label)).mkdir(parents=True, exist_ok=True)
        io.imsave(folder / f"{number}.jpg", util.img_as_ubyte(image.clip(0, 1)), check_contrast=False)


def main(data: str, domain: str, first_seed: str = "100") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SDA_LAB_HOME"] = scratch
        pictures, right = open_dataset(locate(data)).training_images([domain]), 0
        for seed, marks in enumerate(CASES, int(first_seed)):
            write(pictures, marks, seed, folder := Path(scratch, f"case {seed}"))
            dataset = open_dataset(locate(str(folder)))
            context = RunContext(make_spec("case", candidates=CANDIDATES, rule="guarded"), dataset, "cpu")
            findings = GuardedRule(context.setup(None)).search.perform(dataset, Hooks()).findings
            right += {part.candidate.text for part in findings.parts} == set(marks)
            print(
                f"planted {'+'.join(marks) or 'nothing'}: {findings.outcome}, {findings.recipe.text}",
                flush=True,
            )
    print(f"the right set in {right} of {len(CASES)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
