"""Which of the folders around an image name something, and which only wrap."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

Levels = tuple[str, ...]

SPLITS = {"train", "training", "val", "valid", "validation", "crossval", "dev", "test", "testing"}
_EDGE = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
_HALF = re.compile(
    rf"{_EDGE}(?i:(?:{'|'.join(sorted(SPLITS))}|eval|pred|holdout|unlabell?ed)(?:set|data)?){_EDGE}"
)
# A folder that holds this share of the images only wraps them, and the images outside it are strays.
NEARLY_ALL = 0.9


class Nesting:
    """For each folder with images, `levels` holds the names on its path, without wrappers and splits."""

    def __init__(self, counts: Counter[str], wanted: int):
        self._counts, self._wanted = counts, wanted
        whole = {folder: tuple(filter(None, folder.split("/"))) for folder in counts}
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
        depths: Counter[int] = Counter()
        for folder, names in self.levels.items():
            depths[len(names)] += self._counts[folder]
        depth = min(depths, key=lambda depth: (-depths[depth], abs(depth - self._wanted)))
        return next(names for names in self.levels.values() if len(names) == depth)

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
    if parent and {*map(str.lower, siblings)} <= {"images", "imgs", "img"}:  # Its masks lay beside it.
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
    splits = {
        parent for parent, names in _children(levels.values()).items() if {*map(str.lower, names)} <= SPLITS
    }
    return {
        folder: tuple(name for place, name in enumerate(names) if names[:place] not in splits)
        for folder, names in levels.items()
    }
