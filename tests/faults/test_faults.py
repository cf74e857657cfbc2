import asyncio
import io
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data import uploading
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.data.imports import library, patients
from sda_lab.core.paths import ASSETS, ROOT, drafts, replacing
from sda_lab.core.runs import leftovers, store
from tests.browser.harness import Server
from tests.browser.visitor import Visitor
from tests.faults import killing
from tests.faults.jobs import JOBS
from tests.faults.killing_jobs import Killer
from tests.files import dicom, sites, write_folder, write_zip


def test_no_kill_loses_a_result_or_leaves_a_run_running(home):
    with Server(home) as server:
        counts = killing.survive(server, ["server", "worker"], killing.ONLY_SELECT, latest_seconds=0.5)
    assert counts["kills while a run trained"] and counts["runs that equal an undisturbed one"]


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    return Killer(tmp_path_factory.mktemp("killer"))


@pytest.mark.skipif(os.name == "nt", reason="the jobs are forked")
@pytest.mark.parametrize("job", JOBS)
def test_a_killed_job_loses_nothing_and_ends_as_an_undisturbed_one(killer, job):
    counts = killer.kill(job, kills=2)
    assert counts["kills"] == 2 and counts["equal outcomes"]


def test_an_upload_is_not_listed_while_it_names_a_patient(monkeypatch):
    listed, remove = [], patients.remove_from
    monkeypatch.setattr(
        patients, "remove_from", lambda *given: listed.append(library.entries()) or remove(*given)
    )
    scans = write_zip(io.BytesIO(), {"a/x/1.dcm": dicom(np.eye(16, dtype=np.uint16))})
    entry = uploading.accept([("scans.zip", io.BytesIO(scans.getvalue()))], quietly)
    assert listed == [[]] and library.entries() == [entry]


def test_an_old_draft_is_deleted_and_one_that_is_being_written_is_not(home):
    with replacing(home / "checks/old.json") as old, replacing(home / "checks/new.json") as new:
        for draft in (old, new):
            draft.touch()
        os.utime(old, (0, 0))
        leftovers.remove()
        assert [*drafts()] == [new]
        old.touch()


def test_a_full_disk_loses_nothing_and_says_what_to_do(home):
    home.mkdir()
    script = 'mount -t tmpfs -o size=12m x "$SDA_LAB_HOME" && "$@"'
    on_a_small_disk = ["unshare", "-rm", "sh", "-c", script, "-"]
    if not shutil.which("unshare") or subprocess.call([*on_a_small_disk, "true"]):
        pytest.skip("a small disk cannot be mounted here")
    assert subprocess.call([*on_a_small_disk, sys.executable, "-m", "tests.faults.filling"], cwd=ROOT) == 0


@pytest.mark.parametrize("damage", ["cut short", "overwritten", "deleted"])
@pytest.mark.parametrize("part", ["pixels", "rows.npy", "about.json", "files.txt"])
def test_a_damaged_cache_is_made_again(part, damage, home, tmp_path):
    first = inspect(write_folder(tmp_path / "sites", sites()))
    pixels = open_dataset(first["id"]).pool.pixels().copy()
    (path,) = home.glob(f"datasets/*/cache-*/{part}")
    content = path.read_bytes()
    path.unlink()
    if damage != "deleted":
        path.write_bytes(content[:20] if damage == "cut short" else content[:-60] + b"\xff" * 60)
    assert inspect(first["id"]) == first
    assert (open_dataset(first["id"]).pool.pixels() == pixels).all()


def test_a_damaged_store_says_what_to_do_and_is_left_as_it_is(home):
    home.mkdir()
    (path := home / "runs.sqlite").write_bytes(content := b"rubbish" * 1000)
    with pytest.raises(LabError, match=r"is damaged\. .* put a backup in its place"):
        store.newest_first()
    assert path.read_bytes() == content


def test_two_servers_on_one_home_share_a_worker_and_an_identical_run(home):
    async def start_lesson(server):
        visitor = Visitor(server.url)
        await visitor.arrive()
        await visitor.open("lessons", "lesson=letting-sda-choose")
        await visitor.set("radio", "", string_value="Rotation")
        await visitor.set("button", "Find out", trigger_value=True)
        await visitor.watch()
        await visitor.leave()
        return visitor.reads("As you predicted") and not visitor.errors

    async def together(*servers):
        return await asyncio.gather(*map(start_lesson, servers))

    lesson = (ASSETS / "lessons/letting-sda-choose.toml").read_text(encoding="utf-8")
    (home / "lessons").mkdir(parents=True)
    shorter = lesson.replace("run = { ", "run = { seeds = 2, images_per_domain = 200, ")
    (home / "lessons/letting-sda-choose.toml").write_text(shorter, encoding="utf-8")
    with Server(home) as one, Server(home) as other:
        assert asyncio.run(together(one, other)) == [True, True]
        assert len(one.workers() + other.workers()) == len(store.newest_first()) == 1
