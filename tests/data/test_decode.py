import numpy as np
import pytest
from PIL import Image

from sda_lab import LabError
from sda_lab.core.data.decode import decode
from tests.files import encoded

TEAL = Image.new("RGB", (40, 24), (20, 140, 150))


def deep(level, mode="I;16"):
    return Image.fromarray(np.full((20, 20), level, ">u2" if mode == "I;16B" else np.uint16))


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        *[(encoded(TEAL, format), (20, 140, 150)) for format in ("jpeg", "png", "tiff", "webp", "bmp")],
        (encoded(TEAL.convert("CMYK"), "jpeg"), (20, 140, 150)),
        (encoded(TEAL.convert("CMYK"), "tiff"), (20, 140, 150)),
        (encoded(TEAL.quantize()), (20, 140, 150)),
        (encoded(TEAL.quantize(), transparency=0), (255, 255, 255)),
        (encoded(Image.new("L", (9, 9), 77)), (77, 77, 77)),
        (encoded(Image.new("1", (9, 9), 1), "tiff"), (255, 255, 255)),
        (encoded(Image.new("RGBA", (9, 9), (0, 0, 0, 0))), (255, 255, 255)),
        (encoded(Image.new("LA", (9, 9), (0, 128))), (127, 127, 127)),
        (encoded(deep(16384)), (64, 64, 64)),
        (encoded(deep(49152, "I;16B"), "tiff"), (191, 191, 191)),
        (encoded(Image.new("F", (9, 9), 0.5), "tiff"), (128, 128, 128)),
    ],
    ids=lambda value: str(len(value)),
)
def test_every_kind_of_image_has_the_colour_a_viewer_shows(content, colour):
    pixels = decode(content, 16)
    assert pixels.shape == (3, 16, 16)
    assert np.abs(pixels - np.array(colour)[:, None, None]).max() <= 6


@pytest.mark.parametrize("format", ["jpeg", "tiff", "webp", "png"])
def test_exif_rotation_is_followed(format):
    upright = Image.linear_gradient("L").resize((48, 32)).convert("RGB")
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = encoded(upright.transpose(Image.Transpose.ROTATE_90), format, exif=exif)
    assert np.abs(decode(stored, 16).astype(int) - decode(encoded(upright), 16)).max() <= 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "not a JPEG"),
        (encoded(Image.effect_noise((64, 64), 50))[:-400], "damaged"),
        (encoded(Image.new("1", (15_000, 14_000))), "200 megapixels"),
        (encoded(Image.new("F", (9, 9), 64.0), "tiff"), "what white is"),
    ],
    ids=["empty", "other", "cut short", "huge", "float"],
)
def test_what_cannot_be_decoded_says_why(content, cause):
    with pytest.raises(LabError, match=cause):
        decode(content, 16)
