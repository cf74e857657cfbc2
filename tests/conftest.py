import compileall
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

TESTS, MAIN = Path(__file__).parent, sys.modules["__main__"]

# Two files of tests share the cores, so a thread that waits must sleep and not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests download nothing, and use no model that happens to be on this computer.
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(TESTS / "no-models"))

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


def pytest_configure(config):
    """Where Python is told to write no bytecode, each process that a test starts would compile the source."""
    if not hasattr(config, "workerinput"):
        for folder in ("core", "pages"):
            compileall.compile_dir(TESTS.parent / folder, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow_files = set()
    for item in items:
        if f"{item.path.relative_to(TESTS).as_posix()}::{item.name}".startswith(SLOW):
            slow_files.add(item.path)
        else:
            item.add_marker(pytest.mark.quick)
    # The short files go last, so that neither worker is left with a long one while the other has none.
    items.sort(key=lambda item: item.path not in slow_files)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """On tensors as small as the tests', a second thread of torch's costs several times what it saves."""
    if torch := sys.modules.get("torch"):
        # This module counts the threads when it is imported, and whole runs are still to use them all.
        import sda_lab.core.training.devices  # noqa: F401

        torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def short_trainings(request, monkeypatch):
    """Under the mark `steps(N)`, a run's trainings take about N steps, one after another on one thread."""
    if not (mark := request.node.get_closest_marker("steps")):
        return
    from sda_lab.core.experiments import context
    from sda_lab.core.training import devices

    def shortened(plans_for):
        def short_plans(*arguments):
            plans = plans_for(*arguments)
            short = {
                name: plan.but(epochs=1, min_steps=min(plan.min_steps, *mark.args))
                for name in ("selection", "training", "screening")
                if (plan := getattr(plans, name))
            }
            return replace(plans, **short)

        return short_plans

    for name in ("plans_for", "plans_to_test"):
        monkeypatch.setattr(context, name, shortened(getattr(context, name)))
    monkeypatch.setattr(devices, "THREADS", 1)


@pytest.fixture(autouse=True)
def main_module():
    """Streamlit's AppTest leaves its script as the main module, which a spawned process would run again."""
    sys.modules["__main__"] = MAIN


@pytest.fixture
def no_graph(monkeypatch):
    """Runs do not measure their graph, which takes seconds and on which no other result depends."""
    monkeypatch.setattr("sda_lab.core.experiments.fold_schedule.FoldSchedule.graphing", lambda *_: {})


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
