"""A run that is killed and resumed still has the checks that it was given."""

import json
import subprocess
import sys

import pytest

from sda_lab.core.runs import store
from tests.labelling.shapes import write_site

# The command ends its own process, with no cleaning up, as soon as the run is stored and about to begin.
KILLED = """
import os, sys
from sda_lab.core.cli import main
from sda_lab.core.runs import executor
executor.carry_out = lambda *_: os._exit(9)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("retrain", [[], ["--retrain"]], ids=["plain", "retrained"])
@pytest.mark.steps(20)
def test_checks_survive_a_kill(tmp_path, cli, retrain):
    write_site(tmp_path / "lab", (8, 8), 0)
    truth = write_site(tmp_path / "new", (6, 6), 1)
    (table := tmp_path / "t.csv").write_text("file,label\n" + "".join(f"{a},{b}\n" for a, b in truth.items()))
    small = ["--rule=paper", "--candidates=hflip", "--seeds=1", "--size=16", "--no-adapt"]
    command = ["label", tmp_path / "lab", "--new", tmp_path / "new", "--checked", table, *small, *retrain]
    assert subprocess.run([sys.executable, "-c", KILLED, *command], check=False).returncode == 9
    (run,) = store.newest_first()
    found = json.loads(cli("runs", "resume", run.id, "--json")[1])
    assert {one["file"]: one["label"] for one in found["predictions"] if one["remark"] == "checked"} == truth
    assert (found["estimate"]["source"], found["estimate"]["pictures"]) == ("checked pictures", 12)
    assert found["finished"]
