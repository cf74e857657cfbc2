import pytest

from sda_lab.core.api import find_data
from sda_lab.core.training.plan import Plan
from tests.files import tinted_files, write_folder
from tests.runs.short_trainings import epochs_for


@pytest.fixture
def tints(tmp_path):
    return find_data(str(write_folder(tmp_path / "tinted", tinted_files(side=16))), {})


@pytest.fixture
def short_trainings(monkeypatch):
    """For tests that need a model, and no good one. It does not reach other processes."""
    monkeypatch.setattr(Plan, "epochs_for", epochs_for)
