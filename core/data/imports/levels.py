"""Which of the folders around a picture name something, and which only wrap the rest or halve it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection

Levels = tuple[str, ...]

SPLITS = {"train", "training", "val", "valid", "validation", "crossval", "dev", "test", "testing"}
_EDGE = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
_HALF = re.compile(
    rf"{_EDGE}(?i:(?:{'|'.join(sorted(SPLITS))}|eval|pred|holdout|unlabell?ed)(?:set|data)?){_EDGE}"
)
# A folder that holds this share of the pictures only wraps them, and the pictures outside it are strays.
NEARLY_ALL = 0.9


class Folders:
    """For each folder with pictures, `levels` holds the names on its path, without wrappers and splits.

    `join_halves` gives each folder's path as `without_halves` does. The layout has `wanted` levels.
    """

    def __init__(self, pictures: list[str], join_halves: Callable[..., dict[str, str]], wanted: int = 2):
        self._counts, self._wanted = Counter(map(posixpath.dirname, pictures)), wanted
        paths = join_halves(self._counts)
        parents = {path.rsplit("/", up)[0] for path in paths.values() for up in range(1, path.count("/") + 1)}
        for folder, path in paths.items():
            # A competition's unsorted half may be the larger one, and says nothing of the layout.
            if path != folder and (path in parents or (not path and any(paths.values()))):
                self._counts[folder] = 0
        whole = {folder: tuple(filter(None, path.split("/"))) for folder, path in paths.items()}
        self.levels = _without_splits(whole)
        self._unwrap(down_to=0)
        # If dropping the splits leaves too few levels, "train" and "test" are names like any other.
        self.levels = _without_splits(whole) if len(self.typical) >= wanted else whole
        self._unwrap(down_to=wanted)
        self._unwrap_each_top()
        depth = len(self.typical)
        if depth > wanted and len({names[-1] for names in self.levels.values() if len(names) == depth}) == 1:
            # A last level that always has the same name, as in class/images, names nothing.
            self.levels = {folder: names[: depth - 1] for folder, names in self.levels.items()}

    @property
    def typical(self) -> Levels:
        """The levels of one folder that lies as deep as most pictures do."""
        depths: Counter[int] = Counter()
        for folder, names in self.levels.items():
            depths[len(names)] += self._counts[folder]
        depth = min(depths, key=lambda depth: (-depths[depth], abs(depth - self._wanted)), default=0)
        return next((names for names in self.levels.values() if len(names) == depth), ())

    @property
    def telling(self) -> list[set[str]]:
        """The names at each level that sorts the pictures. With two such levels, the folders are tidy."""
        depth = len(self.typical)
        levels = zip(*(names for names in self.levels.values() if len(names) == depth), strict=True)
        return [{*names} for names in levels if len({*names}) > 1 and not are_splits(names)]

    def _unwrap(self, down_to: int) -> None:
        while len(self.typical) > down_to:
            tops: Counter[str] = Counter()
            for folder, names in self.levels.items():
                if len(names) >= min(self._wanted, len(self.typical)):
                    tops[names[0]] += self._counts[folder]
            ((top, images),) = tops.most_common(1)
            if images < tops.total() * (NEARLY_ALL if len(self.typical) > self._wanted else 1):
                return
            self.levels = {
                folder: names[1:] if names[:1] == (top,) else () for folder, names in self.levels.items()
            }

    def _unwrap_each_top(self) -> None:
        """Drops wrappers within each top folder, as unpacking site.zip may give site/site/class."""
        by_top: dict[Levels, list[str]] = defaultdict(list)
        for folder, names in self.levels.items():
            by_top[names[:1]].append(folder)
        for top, folders in by_top.items():
            while all(len(self.levels[one]) > self._wanted for one in folders):
                if len({self.levels[one][1] for one in folders}) > 1:
                    break
                self.levels |= {one: top + self.levels[one][2:] for one in folders}


def are_splits(names: Collection[str]) -> bool:
    return {*map(str.lower, names)} <= SPLITS


def without_halves(paths: Collection[str]) -> dict[str, str]:
    """Each path without the words that only tell halves apart, as in seg_train beside seg_test."""
    whole = {path: tuple(path.split("/")) for path in paths}
    rests = {parent: _rests(parent, names) for parent, names in _children(whole.values()).items()}

    def rest(names: Levels, place: int) -> str:
        # Unpacking a half's own zip puts it into a folder of the same name.
        is_repeated = place and names[place - 1] == names[place] and names[place] in rests[names[: place - 1]]
        return "" if is_repeated else rests[names[:place]].get(names[place], names[place])

    return {
        path: "/".join(filter(None, (rest(names, place) for place in range(len(names)))))
        for path, names in whole.items()
    }


def _rests(parent: Levels, siblings: set[str]) -> dict[str, str]:
    """What is left of the siblings that are halves. Beside “car”, “train” is none, and nor is “toy_train”."""
    siblings = siblings - {""}
    # A folder of this name only keeps the pictures apart from their masks.
    if parent and {*map(str.lower, siblings)} <= {"images", "imgs", "img"}:
        return dict.fromkeys(siblings, "")
    rests = {name: _HALF.sub("", name).strip(" _.-") for name in siblings if _HALF.search(name)}
    sizes = Counter(rests.values())
    if len(rests) == len(siblings) and len(sizes) == 1 and (len(rests) > 1 or "" in sizes):
        return dict.fromkeys(rests, "")
    return {name: rest for name, rest in rests.items() if rest and sizes[rest] > 1}


def _children(paths: Collection[Levels]) -> dict[Levels, set[str]]:
    children = defaultdict(set)
    for names in paths:
        for place, name in enumerate(names):
            children[names[:place]].add(name)
    return children


def _without_splits(levels: dict[str, Levels]) -> dict[str, Levels]:
    """Drops folders such as "train" if all their siblings are splits too. Beside "car", it is a class."""
    splits = {parent for parent, names in _children(levels.values()).items() if are_splits(names)}
    return {
        folder: tuple(name for place, name in enumerate(names) if names[:place] not in splits)
        for folder, names in levels.items()
    }
