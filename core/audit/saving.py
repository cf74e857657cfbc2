"""How each picture's file was saved, which a model can often tell from its pixels."""

import io
import math
from contextlib import suppress

import numpy as np
from numpy.lib.format import MAGIC_PREFIX
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ..data.decode import opened
from ..data.images import Dataset, ImageSet, Pixels
from ..data.imports.library import Entry
from ..data.imports.opening import tree_of
from ..errors import LabError
from .cues import Cue, Measure

SAVING = Cue("the size of the file", "Export all pictures again at one size, in one format and quality.")
CONTENT = Cue("the size of the file", SAVING.advice, may_be_real=True)
# A measure has a cue, what is measured, and the least difference in its logarithm that matters.
MEASURES = (
    (SAVING, "its size in pixels", 0.15),
    (SAVING, "its width against its height", 0.1),
    (SAVING, "its format", 0.2),
    (SAVING, "its JPEG quality", 0.15),
    (SAVING, "its bytes, beyond what the picture needs", 0.3),
    (CONTENT, "its bytes", 0.3),
)
SETTINGS, OF_BYTES = ([detail for _, detail, _ in part] for part in (MEASURES[:-2], MEASURES[-2:]))


def of_files(entry: Entry | None, dataset: Dataset, images: ImageSet) -> list[Measure]:
    """There are no measures if the files have gone, or if the pictures lie inside a table or an array."""
    if entry and dataset.imported:
        files = dataset.imported.files
        with suppress(LabError), tree_of(entry) as tree:
            names = [tree.find(files[row]) for row in images.rows]
            if all(names) and not tree.read(str(names[0])).startswith(MAGIC_PREFIX):
                rows = [
                    _measured(tree.read(str(name)), images.store[row])
                    for name, row in zip(names, images.rows, strict=True)
                ]
                return [
                    Measure(cue, detail, column, least)
                    for (cue, detail, least), column in zip(MEASURES, np.array(rows).T, strict=True)
                ]
    return []


def _measured(content: bytes, pixels: Pixels) -> list[float]:
    with opened(content, pixels.shape[-1]) as picture:
        width, height = picture.size
    is_jpeg, again = content.startswith(b"\xff\xd8"), io.BytesIO()
    stored = Image.fromarray(pixels[0] if len(pixels) == 1 else np.moveaxis(pixels, 0, 2))
    stored.save(again, "JPEG" if is_jpeg else "PNG")
    coarseness = np.mean(JpegImageFile(io.BytesIO(content)).quantization[0]) if is_jpeg else 1
    ratios = (width * height, width / height, math.e**is_jpeg, coarseness)
    return [*map(math.log, (*ratios, len(content) / again.tell(), len(content)))]
