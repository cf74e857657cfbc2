import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sda_lab import inspect
from sda_lab.core.data.imports import library
from tests.files import sites, write_folder


def test_three_processes_that_import_one_path_make_one_data_set(tmp_path, home, cli):
    script = "import sys; from sda_lab import inspect; print(flush=True); input(); inspect(sys.argv[1])"
    command = [sys.executable, "-c", script, write_folder(tmp_path / "slides", sites())]
    started = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for process in started:
        process.stdout.readline()
    with ThreadPoolExecutor() as pool:
        [*pool.map(lambda process: process.communicate(b"\n"), started)]
    assert [process.returncode for process in started] == [0, 0, 0]
    assert cli("data", "delete", "slides")[0] == 0 and not [*(home / "datasets").iterdir()]


def test_images_in_memory_make_one_data_set():
    images = np.random.default_rng(0).integers(0, 255, (20, 16, 16, 3), np.uint8)
    with ThreadPoolExecutor() as pool:
        found = pool.map(inspect, [(images, [0, 1] * 10, ["a"] * 20)] * 3)
    assert len({one["id"] for one in found}) == len(library.entries()) == 1


def test_namesakes_that_arrive_together_get_names_of_their_own(tmp_path):
    with ThreadPoolExecutor() as pool:
        found = pool.map(inspect, [write_folder(tmp_path / one / "slides", sites()) for one in "abc"])
    assert sorted(one["title"] for one in found) == ["slides", "slides (2)", "slides (3)"]


def test_a_name_that_two_data_sets_have_deletes_neither(tmp_path, cli):
    ids = [inspect(write_folder(tmp_path / name, sites()))["id"] for name in "ab"]
    library.save(library.get(ids[1]).but(title="a"))
    status, _, errors = cli("data", "delete", "a")
    assert status == 2 and all(one in errors for one in ids) and len(library.entries()) == 2
