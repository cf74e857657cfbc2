"""What `--output` does to whatever is already at that path."""

import json
import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from sda_lab import LabError
from sda_lab.core import paths
from sda_lab.core.runs import store
from tests.formats import stored

resource = pytest.importorskip("resource", reason="these tests need POSIX files and limits")
ROOM = 200_000


@pytest.fixture
def run_id(home):
    stored.install(home)
    return store.newest_first()[0].id


@pytest.fixture
def old(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "old").write_text("old")
    return path


@contextmanager
def room_for(size):
    """A write that goes beyond this size fails half-way, as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_failed_write_leaves_the_old_file_whole(cli, run_id, old):
    with room_for(ROOM):
        status, _, errors = cli("runs", "report", run_id, "--output", old)
    assert status == 2 and f"Cannot write {old}" in errors
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


def test_a_link_stays_a_link_and_a_private_file_stays_private(cli, run_id, old):
    old.chmod(0o640)
    (link := old.with_name("link")).symlink_to(old.name)
    assert cli("runs", "export", run_id, "--output", link)[0] == 0
    assert link.is_symlink() and json.loads(old.read_text())
    with paths.replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink() and old.read_text() == "new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@pytest.mark.parametrize("name", ["missing/run.json", ".", "loop"])
def test_a_path_that_cannot_be_written_is_named(cli, run_id, old, name):
    old.with_name("loop").symlink_to("loop")
    status, _, errors = cli("runs", "export", run_id, "--output", old.parent / name)
    assert status == 2 and "Cannot write" in errors
    assert sorted(path.name for path in old.parent.iterdir()) == ["loop", "old"]


def test_a_read_only_file_is_refused(old):
    old.chmod(0o444)
    if os.access(old, os.W_OK):
        pytest.skip("this user may write to any file")
    with pytest.raises(LabError, match="Permission denied"):
        paths.write_users_file(old, b"new")
    assert old.read_text() == "old"


def test_a_file_that_can_be_written_but_not_replaced(old, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "touch", refuse)
    with room_for(ROOM), pytest.raises(LabError, match="Cannot write"):
        paths.write_users_file(old, bytes(2 * ROOM))
    assert old.read_text() == "old"
    for content in (b"longer", b"x"):
        paths.write_users_file(old, content)
        assert old.read_bytes() == content


def test_standard_output_gets_the_file_and_nothing_else(run_id, old):
    command = [sys.executable, "-m", "sda_lab.core.cli", "runs", "export", run_id, "--output", "/dev/stdout"]
    piped = subprocess.check_output(command)
    assert json.loads(piped)
    with old.open("ab") as file:
        subprocess.run(command, stdout=file, check=True)
    assert old.read_bytes() == b"old" + piped
