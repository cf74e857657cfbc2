"""Small planted sites: a bar, an L or a ring on a noisy ground, drawn with Pillow alone."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

CLASSES = ("bar", "corner", "ring")


def shape(label, rng, side=32, ground=(150, 140, 130), ink=(40, 40, 50)):
    image = Image.new("RGB", (4 * side, 4 * side), tuple(int(one + rng.integers(-8, 9)) for one in ground))
    x, y = 2 * side + rng.integers(-side // 4, side // 4 + 1, 2)
    reach, draw = side * rng.uniform(0.8, 1.1), ImageDraw.Draw(image)
    if label == "ring":
        draw.ellipse([x - reach, y - reach, x + reach, y + reach], outline=ink, width=side // 3)
    else:
        points = [(x - reach, y - reach), (x - reach, y + reach), (x + reach / 2, y + reach)]
        draw.line(points if label == "corner" else [(x, y - reach), (x, y + reach)], ink, side // 2)
    pixels = np.asarray(image.resize((side, side), Image.Resampling.LANCZOS)) + rng.normal(
        0, 3, (side, side, 3)
    )
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def scaled(*gains):
    return lambda image: Image.fromarray((np.asarray(image) * gains).clip(0, 255).astype(np.uint8))


def turned(degrees):
    """Pillow turns anticlockwise."""
    return lambda image: image.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=image.getpixel((0, 0)))


def blurred(image):
    return image.filter(ImageFilter.GaussianBlur(1.5))


def write_site(folder, counts, seed, look=lambda image: image, *, flat=False, side=32):
    """Gives each file's class, by its path within the folder."""
    rng, truth = np.random.default_rng(seed), {}
    labels = [label for label, count in zip(CLASSES, counts, strict=False) for _ in range(count)]
    for number, label in enumerate(rng.permutation(labels).tolist()):
        name = f"{number:03}.png" if flat else f"{label}/{number:03}.png"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        look(shape(label, rng, side)).save(folder / name)
        truth[name] = label
    return truth
