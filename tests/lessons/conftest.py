import pytest

from sda_lab.core import hosting
from sda_lab.core.lessons import projector
from tests.hosting.conftest import be  # noqa: F401


@pytest.fixture(autouse=True)
def teacher(monkeypatch):
    """The visitor called "teacher" has the host's key. Nothing is being presented yet."""
    monkeypatch.setattr(hosting, "_has_host_key", lambda: hosting.visitor() == "teacher")
    monkeypatch.setattr(projector, "_shown", None)
