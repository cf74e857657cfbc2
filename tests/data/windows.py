"""Makes Linux refuse what Windows refuses: to delete, rename or replace a file that is open or mapped."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import psutil


def files_in_use():
    """They are those that the system reports, for this process and its children."""
    found = set()
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        # psutil would also measure each mapping, which is slow once torch is loaded.
        with suppress(OSError):
            maps = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
            found |= {line.split(maxsplit=5)[-1] for line in maps}
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    found |= {str(descriptor.readlink())} if descriptor.is_file() else set()
    # On Windows, filelock closes a lock file before it deletes it.
    return {Path(path) for path in found if not path.endswith(".lock")}


def _refuse_if_in_use(path, dir_fd=None):
    place = Path(os.fsdecode(path) if dir_fd is None else f"/proc/self/fd/{dir_fd}/{os.fsdecode(path)}")
    place = place.parent.resolve() / place.name
    if any(file.is_relative_to(place) for file in files_in_use()):
        raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))


def imitate(set_attribute):
    def deleting(delete):
        def guarded(path, *, dir_fd=None):
            _refuse_if_in_use(path, dir_fd)
            delete(path, dir_fd=dir_fd)

        return guarded

    def moving(move):
        def guarded(source, target):
            _refuse_if_in_use(source)
            _refuse_if_in_use(target)
            move(source, target)

        return guarded

    for name, guard in {"unlink": deleting, "remove": deleting, "rename": moving, "replace": moving}.items():
        set_attribute(os, name, guard(getattr(os, name)))
