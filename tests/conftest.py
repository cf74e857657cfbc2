import os
from pathlib import Path

import pytest

# Two files of tests share the cores, so a thread that waits must sleep and not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# The tests download nothing, and use no model that happens to be on this computer.
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(Path(__file__).with_name("no-models")))

# These start servers or processes, or train whole runs. All other tests are marked as quick.
SLOW = (
    "augment/test_export.py::test_every_pixel",
    "augment/test_export.py::test_the_file_runs",
    "api/test_notebook.py",
    "audit/test_audit.py::test_a_planted",
    "browser/",
    "cli/test_run_commands.py",
    "contracts/",
    "data/test_pacs.py",
    "data/test_pictures.py::test_heavy_readers",
    "data/test_worlds.py",
    "experiments/test_further_methods.py",
    "experiments/test_schedule.py",
    "faults/",
    "formats/test_version_2.py::test_an_interrupted",
    "hosting/test_opening.py",
    "labelling/test_job.py",
    "models/",
    "pages/test_causal_pages.py",
    "paper/test_reproduce.py::test_reproduce_runs",
    "results/test_honest_runs.py",
    "review/",
    "runs/",
    "selection/test_guarded_rule.py",
    "test_installing.py",
    "test_layout.py",
    "training/test_algorithms.py::test_an_adversary",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not f"{item.path.relative_to(Path(__file__).parent).as_posix()}::{item.name}".startswith(SLOW):
            item.add_marker(pytest.mark.quick)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test keeps its runs and caches to itself."""
    monkeypatch.setenv("SDA_LAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def cli(capsys):
    """Runs `sda-lab` in this process and gives (exit status, standard output, standard error)."""
    from sda_lab.core.cli import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
