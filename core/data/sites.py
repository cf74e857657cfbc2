"""A new site's unlabelled pictures, decoded and kept for as long as a run needs them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from .. import hosting
from ..errors import LabError
from ..paths import home, writing
from ..value import Value, omitted_by_default
from ..words import one_line
from . import holds, mapped
from .formats.view import View
from .images import Dataset, Pixels
from .imports import patients
from .imports.decoding import Pictures, none_readable
from .imports.rows import Listing
from .imports.source import Progress
from .splits import sample

MAX_PICTURES = 50_000
# Once the copies of a site's files have reached this size, no further one is made.
MOST_ORIGINAL_MEGABYTES = 1000
MAX_TITLE = 100
# This lock keeps a sweep from taking a site that has its pixels, and not yet its record, for a deleted one.
_LOCK = "sites"
_ID = re.compile(r"site-[0-9a-f]{16}")


class Site(Value):
    """Its pictures are in the order of their content's hash, so that no file's name can sway a result."""

    version: Literal[1] = 1
    id: str
    title: str
    owner: str
    side: int
    # The fingerprint covers the pixels alone, and no name.
    fingerprint: str
    files: tuple[str, ...]
    skipped: tuple[tuple[str, str], ...]
    notes: tuple[str, ...] = omitted_by_default(())

    @property
    def folder(self) -> Path:
        return home("sites") / self.id

    def is_sample_of(self, held_out: str | None) -> bool:
        """A sample of a labelled site, made to try labelling out, has the name of the site left out."""
        return held_out is not None and self.title == one_line(held_out)[:MAX_TITLE]

    @cached_property
    def pixels(self) -> Pixels:
        shape = (len(self.files), 3, self.side, self.side)
        try:
            return np.memmap(self.folder / "pixels", np.uint8, "r", shape=shape)
        except (OSError, ValueError):
            raise _gone() from None

    def original(self, row: int) -> bytes | None:
        """The picture's own file, if a copy was kept. It serves a closer look, and the sorted download."""
        with suppress(OSError):
            return (self.folder / "originals" / str(row)).read_bytes()
        return None


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def get(site_id: str) -> Site:
    with suppress(OSError, LabError):
        if is_id(site_id):
            return Site.from_json((home("sites") / site_id / "site.json").read_bytes())
    raise _gone()


def every() -> Iterator[Site]:
    for folder in home("sites").glob("site-*"):
        with suppress(LabError):
            yield get(folder.name)


def delete(site_id: str) -> None:
    if is_id(site_id):
        with holds.lock(_LOCK):
            mapped.remove(home("sites") / site_id)


def sweep() -> None:
    """Deletes the pixels that were in use when their site was deleted."""
    mapped.sweep("sites/site-*", "site.json", lambda _: holds.lock(_LOCK))


def keep(title: str, pictures: Pictures, side: int, view: View, progress: Progress) -> Site:
    if len(pictures) > MAX_PICTURES:
        raise LabError(
            f"There are {len(pictures):,} pictures, and a new site can have {MAX_PICTURES:,}. Label a sample "
            "of them, and then use that run’s model on the rest."
        )
    site = _keep(title, side, pictures.read(side, view, progress=progress), pictures)
    # A run can do without the originals, so a full disk only ends their copying.
    with suppress(OSError, LabError):
        _keep_originals(site, pictures)
    return site


def _keep_originals(site: Site, pictures: Pictures) -> None:
    limits, rows = hosting.visitors_limits(), {file: row for row, file in enumerate(site.files)}
    room = 10**6 * min([MOST_ORIGINAL_MEGABYTES, *([limits.max_megabytes] if limits else [])])
    (folder := site.folder / "originals").mkdir(exist_ok=True)
    for file, fetch in zip(pictures.files, pictures.fetch(range(len(pictures))), strict=True):
        if file in rows:
            content = patients.without_patient(file, fetch())
            if (room := room - len(content)) < 0:
                return
            (folder / "draft").write_bytes(content)
            (folder / "draft").replace(folder / str(rows[file]))


def keep_domain(dataset: Dataset, domain: str, most: int) -> Site:
    """Makes a new site of a sample of a labelled one, for trying labelling out."""
    images = sample(dataset.test_images(domain), most, 0)
    files = [dataset.imported.files[row] if dataset.imported else f"picture {row}" for row in images.rows]
    pixels = np.broadcast_to(images.pixels(), (len(files), 3, dataset.side, dataset.side))
    decoded = zip(files, pixels, strict=True)
    return _keep(dataset.domain_title(domain), dataset.side, decoded, Pictures(Listing()))


def _keep(title: str, side: int, decoded: Iterable[tuple[str, Pixels | LabError]], source: Pictures) -> Site:
    """`source` gives the notes and the files that were left out before `decoded` was read."""
    digests, files, skipped = list[bytes](), list[str](), list(source.skipped)
    with holds.scratch_folder() as draft, writing(home()):
        with (draft / "as-read").open("w+b") as as_read, (draft / "pixels").open("wb") as in_order:
            for file, pixels in decoded:
                if isinstance(pixels, LabError):
                    skipped.append((file, str(pixels)))
                    continue
                as_read.write(content := pixels.tobytes())
                digests.append(hashlib.sha256(content).digest())
                files.append(file)
            if not files:
                raise none_readable(skipped)
            order = sorted(range(len(files)), key=digests.__getitem__)
            for place in order:
                as_read.seek(place * 3 * side**2)
                in_order.write(as_read.read(3 * side**2))
        (draft / "as-read").unlink()
        site = Site(
            id="",
            title=one_line(title)[:MAX_TITLE] or "the new site",
            owner=hosting.visitor(),
            side=side,
            fingerprint=hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:32],
            files=tuple(files[place] for place in order),
            skipped=tuple(skipped),
            notes=tuple(source.notes),
        )
        site = site.but(id=f"site-{site.digest()[:16]}")
        (draft / "site.json").write_text(site.model_dump_json(), encoding="utf-8")
        with holds.lock(_LOCK):
            site.folder.mkdir(exist_ok=True)
            for name in ("pixels", "site.json"):
                # Windows cannot replace pixels that are in use, and those are the same ones.
                with suppress(PermissionError):
                    (draft / name).replace(site.folder / name)
    return site


def _gone() -> LabError:
    return LabError("The new site’s pictures are not on this computer, or have expired. Add them again.")
