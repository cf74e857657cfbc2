"""How many planted near copies are found, and which pictures are taken for copies without any planting.

`python -m benchmarks.near_copies [ZIP ...]`. It always measures MNIST's training digits too. Only a look at
the pairs that it lists tells which of them are false.
"""

import io
import sys
import time
import zipfile
from collections.abc import Callable

import numpy as np
from PIL import Image

from sda_lab.core.data import near_copies
from sda_lab.core.data.decode import has_image_suffix
from sda_lab.core.data.formats.picture import squeezed
from sda_lab.core.data.imports.cache import LARGEST_SIDE
from sda_lab.core.data.mnist import digits

PLANTED, BYSTANDERS = 100, 900


def changed(scale: float, quality: int | None) -> Callable[[Image.Image], Image.Image]:
    def change(image: Image.Image) -> Image.Image:
        image, file = image.resize((round(image.width * scale), round(image.height * scale))), io.BytesIO()
        image.save(file, "JPEG" if quality else "PNG", quality=quality)
        return Image.open(file)

    return change


CHANGES = {
    "JPEG 60": changed(1, 60),
    "JPEG 30": changed(1, 30),
    "half size": changed(0.5, None),
    "¾ size, JPEG 75": changed(0.75, 75),
    "half size, JPEG 70": changed(0.5, 70),
}


def pairs_in(store: np.ndarray) -> list[tuple[int, int]]:
    return near_copies.find(store, np.arange(len(store)), lambda _: None)


def measure(title: str, images: dict[str, Image.Image]) -> None:
    distinct = {image.tobytes(): name for name, image in images.items()}
    names = [*map(str, np.random.default_rng(0).permutation([*distinct.values()]))]
    side = int(min(np.median([np.prod(one.size) ** 0.5 for one in images.values()]), LARGEST_SIDE)) // 2 * 2
    store, start = np.stack([squeezed(images[name], side) for name in names]), time.process_time()
    pairs = pairs_in(store)
    print(f"{title}: {len(pairs)} near copies among {len(store):,}, in {time.process_time() - start:.1f} s")
    for one, other in pairs:
        print(f"  {names[one]} = {names[other]}")
    for how, change in CHANGES.items():
        copies = [squeezed(change(images[name]), side) for name in names[:PLANTED]]
        first_of = dict(pairs_in(np.concatenate([copies, store[: PLANTED + BYSTANDERS]])))
        found = sum(first_of.get(PLANTED + place) == first_of.get(place, place) for place in range(PLANTED))
        print(f"  {how}: {found} of {PLANTED} found", flush=True)


def main(*archives: str) -> None:
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            names = filter(has_image_suffix, archive.namelist())
            measure(path, {name: Image.open(archive.open(name)).convert("RGB") for name in names})
    grey = enumerate(digits("train")[0])
    measure("MNIST", {str(place): Image.fromarray(digit).convert("RGB") for place, digit in grey})


if __name__ == "__main__":
    main(*sys.argv[1:])
