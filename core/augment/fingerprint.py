"""A digest of a callable's code and settings, which is the same in another process.

A pickle would not do: it names an importable function without its code, and holds a notebook's file names.
"""

import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import torch

from . import global_generators

LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


def fingerprint(thing: object) -> bytes:
    """The digest follows a user's functions into their closures, and into the globals that they name."""
    digest, waiting = hashlib.sha256(), [thing]
    # Each object is kept beside its number, so that no later one takes over its id.
    seen: dict[int, tuple[int, object]] = {}
    while waiting:
        one = waiting.pop()
        if type(one) in (type(None), bool, int, float, complex, str):
            digest.update(ascii(one).encode() + b",")
        elif type(one) is bytes:
            digest.update(hashlib.sha256(one).digest())
        elif id(one) in seen:
            digest.update(b"again %d," % seen[id(one)][0])
        else:
            # Whether two equal tuples are one object is up to the compiler, and means nothing.
            if not isinstance(one, tuple):
                seen[id(one)] = len(seen), one
            parts = [*_parts(one)]
            waiting += [*parts, len(parts), type(one).__qualname__]
    return digest.digest()


def _parts(thing: Any) -> Iterator[object]:
    if type(thing) in (list, tuple):
        yield from thing
    elif type(thing) is dict:
        yield from thing.items()
    elif type(thing) in (set, frozenset):
        yield from sorted(thing, key=repr)
    elif isinstance(thing, torch.Tensor):
        values = thing.detach().cpu().flatten().clone(memory_format=torch.contiguous_format)
        yield from (str(thing.dtype), [*thing.shape], values.view(torch.uint8).numpy())
    elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        yield from (thing.dtype.str, thing.shape, thing.tobytes())
    elif global_generators.place_of(thing) is not None:
        return  # A global generator is seeded before each use, so its state means nothing.
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names)
    elif isinstance(thing, FunctionType):
        yield from _of_function(thing)
    elif isinstance(thing, type):
        yield from _of_class(thing)
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif isinstance(thing, property):
        yield thing.fget
    else:
        yield type(thing)
        try:
            reduced = thing.__reduce_ex__(4)
            yield [[*part] if isinstance(part, Iterator) else part for part in reduced]
        except Exception:  # Whatever cannot be pickled refuses in its own way.
            yield getattr(thing, "__dict__", None)


def _of_function(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            yield cell.cell_contents
    if _is_library(function.__globals__.get("__name__", "")):
        yield from (function.__module__, function.__qualname__)
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    names, scopes = sorted(_names_in(function.__code__)), [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            yield value
            is_users_module = isinstance(value, ModuleType) and not _is_library(value.__name__)
            if is_users_module and not any(vars(value) is other for other in scopes):
                scopes.append(vars(value))


def _of_class(kind: type) -> Iterator[object]:
    yield kind.__qualname__
    if _is_library(kind.__module__):
        yield kind.__module__
        return
    yield kind.__bases__
    for name, value in vars(kind).items():
        # Python notes a class's line number, and what it has cached, under such names.
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_")):
            yield name, value


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*inner)


def _is_library(module: str) -> bool:
    if (package := module.partition(".")[0]) == "__main__":
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in (*sys.stdlib_module_names, "sda_lab") or file.startswith(LIBRARIES)
