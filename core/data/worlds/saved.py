"""Worlds in the library of data sets."""

import io
from contextlib import suppress

from ...errors import LabError
from ...value import MAX_FILE_BYTES
from ..imports import library
from .looks import LOOKS
from .world import World


def read(entry: library.Entry) -> World:
    try:
        with entry.location.open("rb") as file:
            return World.from_file(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise LabError(f"Cannot read {entry.location.name}: {error.strerror}.") from None


def file_name(world: World) -> str:
    looks = ", ".join(LOOKS[look].title.lower() for look in world.looks.values())
    return f"World of {looks or 'plain digits'}.world.json"


def keep(world: World) -> library.Entry:
    """Adds the world to the library, unless an equal one is already there, and gives its entry."""
    for entry in library.entries():
        with suppress(LabError):
            if entry.is_world and entry.is_copy and read(entry) == world:
                return entry
    return library.add_upload([(file_name(world), io.BytesIO(world.to_file().encode()))])
