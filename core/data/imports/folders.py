"""Domains and labels from the names of folders."""

import posixpath
from collections import Counter, defaultdict
from functools import partial

from ...errors import LabError
from ..decode import has_image_suffix
from .source import Listing
from .trees import Tree

Levels = tuple[str, ...]

# Pictures all the same, so their owner should hear that they were left out.
OTHER_FORMATS = (".heic", ".heif", ".avif", ".jxl", ".jp2", ".dcm", ".svs", ".ndpi", ".cr2", ".nef", ".dng")
SPLITS = {"train", "training", "val", "valid", "validation", "crossval", "dev", "test", "testing"}


def is_picture(name: str) -> bool:
    return has_image_suffix(name) or name.lower().endswith(OTHER_FORMATS)


def read(tree: Tree, layout: str, title: str) -> Listing:
    counts = _counts(tree)
    levels, roles = _unwrapped(counts), layout.split("/")
    example = _typical(levels, counts)
    if not example:
        raise LabError(
            "The images are not sorted into folders. Put them in folders as domain/class/image, "
            "or add a table with the columns path, domain and label."
        )
    if len(example) == 1 and len(roles) == 2:
        levels = {folder: (title, *names) for folder, names in levels.items()}  # the top is the one domain
    elif len(example) != len(roles):
        raise LabError(
            f"Most images lie {len(example)} folders deep, as in {'/'.join(example)}, and the layout "
            f"{layout} names {len(roles)}. Say what each level holds, with a layout such as "
            "domain/class/group or */domain/class."
        )

    listing = Listing(lambda places: (partial(tree.read, listing.files[place]) for place in places))
    for name in filter(is_picture, tree.names):
        names = levels[posixpath.dirname(name)]
        if len(names) < len(roles):
            listing.skipped.append((name, f"It is not inside folders of the form {layout}."))
        else:
            named = dict(zip(roles, names, strict=False))
            listing.add(name, named["domain"], named["class"], named.get("group", ""))
    return listing


def typical_levels(tree: Tree) -> Levels:
    """The folders around a typical image, without those that only wrap."""
    counts = _counts(tree)
    return _typical(_unwrapped(counts), counts)


def _counts(tree: Tree) -> Counter[str]:
    counts = Counter(posixpath.dirname(name) for name in tree.names if is_picture(name))
    if not counts:
        raise LabError(
            "No images were found. SDA Lab reads JPEG, PNG, TIFF, WebP, BMP and GIF files in a folder or a "
            "zip (but not in a zip inside it), and CSV, Excel and Parquet tables."
        )
    return counts


def _typical(levels: dict[str, Levels], counts: Counter[str]) -> Levels:
    depths: Counter[int] = Counter()
    for folder, names in levels.items():
        depths[len(names)] += counts[folder]
    depth = depths.most_common(1)[0][0]
    return next(names for names in levels.values() if len(names) == depth)


def _unwrapped(counts: Counter[str]) -> dict[str, Levels]:
    """For each folder with images, those of its levels that could name something."""
    levels = {folder: tuple(filter(None, folder.split("/"))) for folder in counts}
    levels = _without_wrappers(levels, keep=2)
    # One top folder may have wrappers of its own: unpacking site.zip often gives site/site/class.
    by_top: dict[Levels, dict[str, Levels]] = defaultdict(dict)
    for folder, names in levels.items():
        by_top[names[:1]][folder] = names[1:]
    levels = {
        folder: top + names
        for top, below in by_top.items()
        for folder, names in (_without_wrappers(below, keep=1) if _is_doubled(top, below) else below).items()
    }
    for level in reversed(range(len(_typical(levels, counts)))):
        depth = len(_typical(levels, counts))
        found = {names[level].lower() for names in levels.values() if len(names) >= depth > level}
        # A level of train and test folders, or one that is always called the same, names nothing.
        if depth > 2 and (found <= SPLITS or (len(found) == 1 and level > 0)):
            levels = {
                folder: names[:level] + names[level + 1 :] if len(names) >= depth else names
                for folder, names in levels.items()
            }
    return levels


def _without_wrappers(levels: dict[str, Levels], keep: int) -> dict[str, Levels]:
    """Drops the folders that hold all else, while images lie more than `keep` levels down."""
    while max(map(len, levels.values())) > keep:
        tops = {names[0] for names in levels.values() if len(names) >= keep}
        if len(tops) > 1:
            break
        levels = {folder: names[1:] if tops & set(names[:1]) else () for folder, names in levels.items()}
    return levels


def _is_doubled(top: Levels, below: dict[str, Levels]) -> bool:
    return bool(top) and all(names[:1] == top for names in below.values())
