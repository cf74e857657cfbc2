import asyncio
import shutil
import subprocess
import sys

import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.paths import ROOT
from sda_lab.core.runs import store
from tests.browser.harness import Server
from tests.browser.visitor import Visitor
from tests.faults import killing
from tests.files import sites, write_folder


def test_no_kill_loses_a_result_or_leaves_a_run_running(home):
    with Server(home) as server:
        counts = killing.survive(
            server, ["server", "worker", "worker"], killing.ONLY_SELECT, latest_seconds=1.5
        )
    assert counts["kills while a run trained"] and counts["runs that equal an undisturbed one"]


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

    with Server(home) as one, Server(home) as other:
        assert asyncio.run(together(one, other)) == [True, True]
        assert len(one.workers() + other.workers()) == len(store.newest_first()) == 1
