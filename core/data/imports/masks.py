"""Masks outline what is in other pictures. They are known by their names, and then by their few colours."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress

import numpy as np
from PIL import Image

from ...errors import LabError
from ..decode import opened
from ..formats.view import View
from .named_files import Tree, folded

_WORDS = r"(?:mask|seg|segmentation|gt|ground[ _-]?truth|label|anno|annotation|outline|contour|trimap)"
_AFFIX = re.compile(rf"^{_WORDS}s?[ _.-]|[ _.-]?{_WORDS}s?([ _.-]?\d+)?$")
_FOLDER = re.compile(rf"(^|[ _.-]){_WORDS}s?($|[ _.-])|^segmentation")
_PICTURES_FOLDER = re.compile(r"(^|[ _.-])(jpeg)?(image|img|picture|photo|original|raw|frame)s?$")
# In a mask, this many colours cover this share of the pixels, even if it was saved as a JPEG.
FEW_COLOURS, COVERED = 12, 0.8
SAMPLED, SIDE = 3, 64


def among(tree: Tree) -> set[str]:
    pictures = tree.pictures_within_reach
    stems = {name: posixpath.splitext(folded(posixpath.basename(name)))[0] for name in pictures}
    paths = {*map(posixpath.dirname, pictures)}
    wrapper = posixpath.commonpath([*paths] or [""])
    folders = {path: _kind_of(path.removeprefix(wrapper)) for path in paths}
    plain = {stem for name, stem in stems.items() if not folders[posixpath.dirname(name)]}
    has_pictures_folder = any(
        _PICTURES_FOLDER.search(part) for folder in folders for part in folded(folder).split("/")
    )
    photographs = {
        posixpath.splitext(name)[0] for name in pictures if name.lower().endswith((".jpg", ".jpeg"))
    }
    suspects = defaultdict(list)
    for name, stem in stems.items():
        kind, bare = folders[posixpath.dirname(name)], _AFFIX.sub("", stem)
        # A class may well be called “mask” or “label”, and number its files as the other classes do.
        is_set_apart = (
            kind and plain and (has_pictures_folder or (kind not in ("mask", "label") and stem in plain))
        )
        is_twin = name.endswith(".png") and name.removesuffix(".png") in photographs
        if is_set_apart or is_twin or (bare != stem and bare in plain):
            suspects[kind].append(name)
    return {
        name
        for names in suspects.values()
        if all(_has_few_colours(tree, one) for one in names[:: len(names) // SAMPLED + 1])
        for name in names
    }


def _kind_of(folder: str) -> str:
    """The last name on this path that suggests masks, unless a later one says that it holds pictures."""
    for part in reversed(folded(folder).split("/")):
        if _FOLDER.search(part) and not re.match(r"(no|with|without)[ _.-]", part):
            return part
        if _PICTURES_FOLDER.search(part):
            break
    return ""


def _has_few_colours(tree: Tree, name: str) -> bool:
    with suppress(LabError), opened(tree.read(name), SIDE) as picture:
        sample = picture.as_rgb(View()).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        _, counts = np.unique(np.asarray(sample).reshape(-1, 3), axis=0, return_counts=True)
        return bool(np.sort(counts)[-FEW_COLOURS:].sum() >= COVERED * SIDE**2)
    return False
