"""Finds and deletes the copies of pictures that nothing needs any more.

It goes by what is in the home folder, and not by what just happened, so it also mends what a killed process
or an earlier release left.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file, save

from ..data import holds, mapped, sites
from ..data.catalogue import BENCHMARKS, family
from ..data.imports import library
from ..errors import LabError
from ..models import stored
from ..paths import drafts, home
from . import finished_trials, new_sites, store
from .database import field, rows

# A draft that nobody has written to for this long was left by a killed process.
DRAFT_SECONDS = 3600


def folders() -> list[Path]:
    """The folders of imports that were cut short, and of new sites that no run uses."""
    waiting = [site.folder for site in new_sites.waiting()]
    return [*holds.abandoned_scratch(), *library.abandoned(), *waiting]


def sweep() -> None:
    """Deletes what killed processes left, and what Windows refused to delete while it was in use."""
    for folder in (*holds.abandoned_scratch(), *library.abandoned()):
        mapped.remove(folder)
    new_sites.forget_waiting(new_sites.WAITING_SECONDS)
    library.sweep()
    sites.sweep()


def remove() -> list[str]:
    """Also deletes what runs hold of data sets that are gone. Gives a sentence for whatever has to stay."""
    sweep()
    finished_trials.forget_unused()
    runs = rows(
        f"SELECT id, {field('spec.data')} AS data, {field('spec.hold_out')} AS hold_out,"
        f" {field('spec.new_site.id')} AS site FROM runs"
    )
    _remove_drafts()
    gone = {data for data in {run["data"] for run in runs} if not _is_here(data or "")}
    for site in sites.every():
        users = [run for run in runs if run["site"] == site.id]
        if users and all(run["data"] in gone and site.is_sample_of(run["hold_out"]) for run in users):
            sites.delete(site.id)
    return [*_empty_models({run["id"] for run in runs if run["data"] in gone})] if gone else []


def _remove_drafts() -> None:
    # A model's draft holds pictures, so it goes as soon as no run can be writing it.
    idle = None if store.with_status("running") else home("models")
    for draft in drafts():
        with suppress(OSError):
            if draft.parent == idle or time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                draft.unlink()


def _is_here(data: str) -> bool:
    return family(data) in BENCHMARKS or library.stored(data) is not None


def _empty_models(run_ids: set[str]) -> Iterator[str]:
    """Runs on equal images share a model, so its pictures go only if these runs are all that use it."""
    users: dict[str, set[str]] = {path.stem: set() for path in home("models").glob("*.safetensors")}
    for run_id, key in rows("SELECT run, trial FROM run_trials"):
        users.get(key, set()).add(run_id)
    for key in (key for key in users if users[key] <= run_ids):
        try:
            _take_out_pictures(stored.read(key), key)
        except LabError as error:
            for run in store.newest_first():
                if run.id in users[key]:
                    yield f"Run {run.id} may still hold pictures of a deleted data set. {error}"


def _take_out_pictures(model: stored.Stored, key: str) -> None:
    if len(model.mistake_pixels) or model.made_pixels is not None:
        tensors = load_file(model.path) | {stored.MISTAKES: model.mistake_pixels[:0]}
        tensors.pop(stored.MADE, None)
        with safe_open(model.path, "numpy") as file:
            metadata = file.metadata()
        stored.write(key, save(tensors, metadata))
