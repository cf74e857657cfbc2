"""Whatever holds a program's images, as one sample after another."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from ...errors import LabError
from ..imports import columns
from ..imports.readers.arrays import LEGENDS, MOST_CHANNELS, SHORTHANDS
from ..imports.sheets import Sheet
from ..imports.source import NO_COLUMN, Reading
from .pictures import as_numpy, dimensions, has_pixels, is_path

# A sample holds its values by role: an image and, unless it is new, a label, and maybe a domain and a group.
# A column that only seems to name groups keeps its heading as its key, so that it is judged as a table's is.
Sample = dict[str, Any]

IN_ORDER = ("image", "label", "domain", "group")
# This many of a data set's samples are read twice, to see whether it augments them.
READ_TWICE = 8
FORMS = (
    "Give a path, (images, labels, domains), a dict or a data frame with those three, a data set of such "
    "samples, or a dict with (images, labels) or a data set for each domain."
)


def labelled(data: Any, reading: Reading) -> Iterator[Sample]:
    if isinstance(data, Mapping) and not _has_images(data):
        return _by_domain(data, reading)
    if _is_table(data):
        return _of_columns(data, reading)
    if dimensions(data) > 1:
        raise LabError(f"These images have no labels. {FORMS}")
    if _is_columns(data):
        return _zipped(dict(zip(IN_ORDER, data, strict=False)))
    return _of_dataset(data, reading)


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


def _as_sheet(keys: list[Any], reading: Reading, first: Callable[[Any], Any]) -> tuple[Sheet, dict[str, Any]]:
    """A table with these keys and no rows, and the key of each heading. `first` gives a key's first value."""
    legends, chosen = [key for names in LEGENDS.values() for key in names], reading.columns.values()
    keys = [key for key in keys if key not in legends or key in chosen]
    header = [name if name in chosen else SHORTHANDS.get(name.lower(), name) for name in map(str, keys)]
    key_of = dict(zip(header, keys, strict=True))
    taken = [name for role, name in columns.found(header, reading.columns).items() if role != "image"]
    # Pixels go before a column of paths, whatever either is called.
    holders = [name for name in header if name not in taken and has_pixels(first(key_of[name]))]
    return Sheet(
        "the data", header, lambda: iter(()), roles={"image": holders[0]} if len(holders) == 1 else {}
    ), key_of


def _first_of(table: Any) -> Callable[[Any], Any]:
    def first(key: Any) -> Any:
        is_column = isinstance(values := table[key], Sized) and not _is_table(values)
        return next(_items(values), None) if is_column else None

    return first


def _image_key(keys: list[Any], first: Callable[[Any], Any]) -> Any:
    sheet, key_of = _as_sheet(keys, Reading(), first)
    if not (heading := columns.of_sheet(sheet, Reading()).get("image")) and len(keys) != 1:
        raise LabError(f"Give the images the name “image”. {sheet.columns_in_words}")
    return key_of[heading] if heading else keys[0]


def _roles(keys: list[Any], reading: Reading, first: Callable[[Any], Any]) -> dict[str, Any]:
    """For each key of a sample, this gives the key that the program's data has for it."""
    if reading.seeks_groups and "groups" in keys:
        reading = reading.but(group_column="groups")
    sheet, key_of = _as_sheet(keys, reading, first)
    roles = {role: key_of[name] for role, name in columns.settled(sheet, reading).roles.items()}
    if "label" not in roles:
        raise LabError(f"These images have no labels. {FORMS}")
    if reading.seeks_groups and "group" in roles and not has_pixels(first(group := roles.pop("group"))):
        roles[str(group)] = group
    return roles


def _has_images(data: Mapping[Any, Any]) -> bool:
    """A domain may be called “photo”, as a column of images may, so this looks at what the dict holds."""
    return not data or any(_holds_pictures(value) for value in data.values())


def _holds_pictures(thing: Any) -> bool:
    if isinstance(thing, tuple | list):
        return {dimensions(one) for one in thing[: len(IN_ORDER)]} in ({2}, {3})
    return not _is_table(thing) and not is_path(thing) and dimensions(thing) > 0


def _of_columns(table: Any, reading: Reading) -> Iterator[Sample]:
    keys = _keys(table)
    listed = keys if isinstance(table, Mapping) else []
    legends = {role: table[key] for role, names in LEGENDS.items() for key in names if key in listed}
    by_role = {role: table[key] for role, key in _roles(keys, reading, _first_of(table)).items()}
    return (_named(sample, legends) for sample in _zipped(by_role))


def _zipped(by_role: dict[str, Any]) -> Iterator[Sample]:
    by_role = {role: values for role, values in by_role.items() if values is not None}
    if "label" not in by_role:
        raise LabError(f"These images have no labels. {FORMS}")
    for role, values in by_role.items():
        what = f"{role}s" if role in IN_ORDER else "groups"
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
    if isinstance(collection, Iterable):
        return iter(collection)
    # A torch Dataset need not raise an IndexError at its end, so its length must be asked for.
    if isinstance(collection, Sized) and hasattr(collection, "__getitem__"):
        return (collection[place] for place in range(len(collection)))
    raise LabError(f"Cannot read images from {type(collection).__name__}. {FORMS}")


def _of_dataset(dataset: Any, reading: Reading) -> Iterator[Sample]:
    legends, roles = _legends_of(dataset), dict[str, Any]()
    for place, item in enumerate(_items(dataset)):
        if isinstance(item, Mapping):
            roles = roles or _roles([*item], reading, item.get)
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


def _by_domain(data: Mapping[Any, Any], reading: Reading) -> Iterator[Sample]:
    for name, part in data.items():
        try:
            if is_path(part):
                raise LabError("It is a path. Give the folder of all the sites, or an ImageFolder for each.")
            stated = set()
            for sample in labelled(part, reading.but(domain_column=reading.domain_column or NO_COLUMN)):
                stated.add(str(as_numpy(sample.get("domain"))))
                if len(stated) > 1:
                    raise LabError("Its samples name several domains. Give those, or the key alone.")
                yield sample | {"domain": name}
            if not stated:
                raise LabError("It has no images.")
        except LabError as error:
            raise LabError(f"Cannot use “{name}” as a domain. {error}") from None
