"""Whatever holds a program's images, as one sample after another."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from ...errors import LabError
from ...words import listing
from ..imports import columns
from ..imports.readers.arrays import LEGENDS, MOST_CHANNELS, SHORTHANDS
from ..imports.source import NO_COLUMN
from .pictures import as_numpy, dimensions, has_pixels, is_path

# A sample has an image and, unless it is new, a label. It may have a domain and a group.
Sample = dict[str, Any]
# These are the columns that the user chose, by role.
Chosen = dict[str, str]

IN_ORDER = ("image", "label", "domain", "group")
# A column that seems to name groups has this before its heading for a role, and is judged as a table's is.
LIKELY_GROUP = "?"
# This many of a data set's samples are read twice, to see whether it augments them.
READ_TWICE = 8
FORMS = (
    "Give a path, (images, labels, domains), a dict or a data frame with those three, a data set of such "
    "samples, or a dict with (images, labels) or a data set for each domain."
)


def labelled(data: Any, chosen: Chosen) -> Iterator[Sample]:
    if isinstance(data, Mapping) and not _has_images(data):
        return _by_domain(data, chosen)
    if _is_table(data):
        return _of_columns(data, chosen)
    if dimensions(data) > 1:
        raise LabError(f"These images have no labels. {FORMS}")
    if _is_columns(data):
        return _zipped(dict(zip(IN_ORDER, data, strict=False)))
    return _of_dataset(data, chosen)


def unlabelled(data: Any) -> Iterator[Sample]:
    """Whatever comes with the images is never looked at."""
    if isinstance(data, Image.Image):
        data = [data]
    elif _is_table(data):
        data = data[_image_key(_keys(data), _first_of(data))]
    elif _is_columns(data) and not (isinstance(data, list) and dimensions(data[0]) in (2, 3)):
        data = data[0]
    for item in _items(_checked_stack(data)):
        if isinstance(item, Mapping):
            item = item[_image_key([*item], item.get)]
        yield {"image": item[0] if isinstance(item, tuple | list) and item else item}


def _is_table(thing: Any) -> bool:
    """Whether it is a dict or a data frame."""
    return isinstance(thing, Mapping) or (hasattr(thing, "columns") and hasattr(thing, "dtypes"))


def _is_columns(data: Any) -> bool:
    """Whether it is (images, labels, …), and not a few samples or images."""
    if not (isinstance(data, tuple | list) and 0 < len(data) <= len(IN_ORDER)):
        return False
    first = data[0]
    is_one = is_path(first) or isinstance(first, Mapping) or _is_sample(first)
    return isinstance(first, Sized) and not is_one


def _is_sample(thing: Any) -> bool:
    if not (isinstance(thing, tuple | list) and 1 < len(thing) <= len(IN_ORDER)):
        return False
    if is_path(thing[0]):
        return isinstance(thing, tuple)
    return has_pixels(thing[0]) and not has_pixels(thing[1])


def _keys(table: Any) -> list[Any]:
    return [*(table if isinstance(table, Mapping) else table.columns)]


def _found(keys: list[Any], chosen: Chosen, first: Callable[[Any], Any]) -> dict[str, Any]:
    """The key for each role that has one, by the names that a table's columns may have.

    `first` gives a key's first value. Pixels go before a column of paths, whatever either is called.
    """
    names = [SHORTHANDS.get(str(key).lower(), str(key)) for key in keys]
    names = [str(key) if str(key) in chosen.values() else name for key, name in zip(keys, names, strict=True)]
    chosen = ({"group": "groups"} if "groups" in names else {}) | chosen
    chosen = {role: name for role, name in chosen.items() if (role, name) != ("group", NO_COLUMN)}
    places = columns.found(names, chosen)
    if "image" not in chosen:
        taken = [place for role, place in places.items() if role != "image"]
        holders = [place for place, key in enumerate(keys) if place not in taken and has_pixels(first(key))]
        if len(holders) == 1:
            places["image"] = holders[0]
    return {role: keys[place] for role, place in places.items()}


def _first_of(table: Any) -> Callable[[Any], Any]:
    def first(key: Any) -> Any:
        is_column = isinstance(values := table[key], Sized) and not _is_table(values)
        return next(_items(values), None) if is_column else None

    return first


def _image_key(keys: list[Any], first: Callable[[Any], Any]) -> Any:
    found = _found(keys, {}, first)
    if len(keys) != 1 and "image" not in found:
        raise LabError(f"Give the images the name “image”. {_present(keys)}")
    return found.get("image", keys[0])


def _present(keys: list[Any]) -> str:
    return f"The names are {listing(f'“{str(key)[:40]}”' for key in keys[:30])}." if keys else "It is empty."


def _roles(keys: list[Any], chosen: Chosen, first: Callable[[Any], Any]) -> dict[str, Any]:
    roles = _found(keys, chosen, first)
    legends = [key for names in LEGENDS.values() for key in names]
    spare = [
        key for key in keys if key not in (*roles.values(), *legends) and not columns.names_groups(str(key))
    ]
    needed = {"image", "label", *chosen, *(["domain"] if spare else [])}
    for role in IN_ORDER:
        if role in needed and role not in roles and (role in IN_ORDER[:2] or chosen.get(role) != NO_COLUMN):
            problem = f"Nothing is called “{chosen[role]}”." if role in chosen else f"Which holds the {role}?"
            one_site = f', or give domain_column="{NO_COLUMN}" for one site' if role == "domain" else ""
            raise LabError(f"{problem} {_present(keys)} Name it with {role}_column{one_site}.")
    for role, key in roles.items():
        if keys.count(key) > 1 or [*roles.values()].count(key) > 1:
            raise LabError(f"The {role} needs a column of its own, and “{key}” stands for two.")
    group = columns.of_groups([*map(str, keys)], [*map(keys.index, roles.values())])
    if group is not None and "group" not in (*roles, *chosen) and not has_pixels(first(keys[group])):
        roles[LIKELY_GROUP + str(keys[group])] = keys[group]
    return roles


def _has_images(data: Mapping[Any, Any]) -> bool:
    """A domain may be called “photo”, as a column of images may, so this looks at what the dict holds."""
    return not data or any(_holds_pictures(value) for value in data.values())


def _holds_pictures(thing: Any) -> bool:
    if isinstance(thing, tuple | list):
        return {dimensions(one) for one in thing[: len(IN_ORDER)]} in ({2}, {3})
    return not _is_table(thing) and not is_path(thing) and dimensions(thing) > 0


def _of_columns(table: Any, chosen: Chosen) -> Iterator[Sample]:
    keys = _keys(table)
    legends = {
        role: table[key]
        for role, names in LEGENDS.items()
        for key in names
        if isinstance(table, Mapping) and key in keys
    }
    for sample in _zipped({role: table[key] for role, key in _roles(keys, chosen, _first_of(table)).items()}):
        yield _named(sample, legends)


def _zipped(by_role: dict[str, Any]) -> Iterator[Sample]:
    by_role = {role: values for role, values in by_role.items() if values is not None}
    if "label" not in by_role:
        raise LabError(f"These images have no labels. {FORMS}")
    for role, values in by_role.items():
        what = "groups" if role.startswith(LIKELY_GROUP) else f"{role}s"
        if is_path(values) or not isinstance(values, Sized) or getattr(values, "ndim", 1) == 0:
            raise LabError(f"The {what} must be a list or an array, with one for each image.")
        if len(values) != len(by_role["image"]):
            raise LabError(f"There are {len(values):,} {what} for {len(by_role['image']):,} images.")
    _checked_stack(by_role["image"])
    for row in zip(*map(_items, by_role.values()), strict=True):
        yield dict(zip(by_role, row, strict=True))


def _checked_stack(images: Any) -> Any:
    shape = tuple(images.shape) if dimensions(images) > 1 else ()
    if len(shape) == 2:
        raise LabError(f"The images have the shape {shape}. Reshape them to (images, height, width).")
    if len(shape) == 3 and (shape[0] == 3 or shape[2] <= MOST_CHANNELS):
        raise LabError(
            f"An array of the shape {shape} may be one colour image or several grey ones. Put the images "
            "in a list."
        )
    return images


def _items(collection: Any) -> Iterator[Any]:
    if hasattr(collection, "batch_sampler"):
        raise LabError("A DataLoader shuffles and batches its images. Give its `.dataset`.")
    if _is_table(collection) and not isinstance(collection, Mapping):
        return iter(collection.to_numpy())
    if isinstance(collection, Iterable) and not isinstance(collection, bytes):
        return iter(collection)
    # A torch Dataset need not raise an IndexError at its end, so its length must be asked for.
    if (
        isinstance(collection, Sized)
        and hasattr(collection, "__getitem__")
        and not isinstance(collection, bytes)
    ):
        return (collection[place] for place in range(len(collection)))
    raise LabError(f"Cannot read images from {type(collection).__name__}. {FORMS}")


def _of_dataset(dataset: Any, chosen: Chosen) -> Iterator[Sample]:
    legends, roles = _legends_of(dataset), dict[str, Any]()
    for place, item in enumerate(_items(dataset)):
        if isinstance(item, Mapping):
            roles = roles or _roles([*item], chosen, item.get)
            if missing := [key for key in roles.values() if key not in item]:
                raise LabError(f"Sample {place} has no “{missing[0]}”, as the first has.")
            sample = {role: item[key] for role, key in roles.items()}
        elif isinstance(item, tuple | list) and 1 < len(item) <= len(IN_ORDER):
            sample = dict(zip(IN_ORDER, item, strict=False))
        else:
            raise LabError(f"Sample {place} is not (image, label, domain), nor a dict of them. {FORMS}")
        yield _named(sample, legends)
    if isinstance(dataset, Sized) and not isinstance(dataset, Iterable) and _is_random(dataset, roles):
        warnings.warn(
            "This data set gives other images each time, and one draw of them is kept. Take its random "
            "transforms out, or the candidates are judged on top of them.",
            stacklevel=2,
        )


def _is_random(dataset: Any, roles: dict[str, Any]) -> bool:
    key = roles.get("image", 0)
    pairs = islice(zip(_items(dataset), _items(dataset), strict=True), READ_TWICE)
    return not all(np.array_equal(as_numpy(one[key]), as_numpy(again[key])) for one, again in pairs)


def _legends_of(dataset: Any) -> dict[str, Any]:
    """Each ImageFolder numbers the classes that it has, so only their names agree between domains."""
    while hasattr(dataset, "indices") and hasattr(dataset, "dataset"):
        dataset = dataset.dataset
    classes = getattr(dataset, "classes", None)
    is_usable = isinstance(classes, list | tuple) and not getattr(dataset, "target_transform", None)
    return {"label": classes} if is_usable else {}


def _named(sample: Sample, legends: dict[str, Any]) -> Sample:
    for role, names in legends.items():
        value = as_numpy(sample.get(role))
        if value.size == 1 and value.dtype.kind in "ui" and 0 <= value.item() < len(names):
            sample[role] = names[value.item()]
    return sample


def _by_domain(data: Mapping[Any, Any], chosen: Chosen) -> Iterator[Sample]:
    for name, part in data.items():
        try:
            if is_path(part):
                raise LabError(
                    "It is a path. Give the folder that holds all the domains, or an ImageFolder for each."
                )
            stated = set()
            for sample in labelled(part, {"domain": NO_COLUMN} | chosen):
                stated.add(str(as_numpy(sample.get("domain"))))
                if len(stated) > 1:
                    raise LabError(
                        "Its samples have several domains of their own. Give those, or the key alone."
                    )
                yield sample | {"domain": name}
            if not stated:
                raise LabError("It has no images.")
        except LabError as error:
            raise LabError(f"Cannot use “{name}” as a domain. {error}") from None
