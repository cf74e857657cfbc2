"""Copies of a new site's files, which go with the site. They serve a closer look, and the sorted download."""

from contextlib import suppress

from .. import hosting
from ..errors import LabError
from .imports import patients
from .sites import Site
from .unlabelled import Pictures

# Once the copies have reached this size, no further one is made.
MOST_MEGABYTES = 1000


def keep(site: Site, pictures: Pictures) -> None:
    limits, rows = hosting.visitors_limits(), {file: row for row, file in enumerate(site.files)}
    room = 10**6 * min(MOST_MEGABYTES, limits.max_megabytes if limits else MOST_MEGABYTES)
    # The run can do without the copies, so a full disk only ends them.
    with suppress(OSError, LabError):
        (folder := site.folder / "originals").mkdir(exist_ok=True)
        for file, fetch in pictures.contents():
            if file in rows:
                content = patients.without_patient(file, fetch())
                if (room := room - len(content)) < 0:
                    return
                (folder / "draft").write_bytes(content)
                (folder / "draft").replace(folder / str(rows[file]))


def of(site: Site, row: int) -> bytes | None:
    with suppress(OSError):
        return (site.folder / "originals" / str(row)).read_bytes()
    return None
