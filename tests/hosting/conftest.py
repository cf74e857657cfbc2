import pytest

from sda_lab.core import hosting
from sda_lab.core.runs import launch


@pytest.fixture
def be(monkeypatch):
    """`be("ann", max_runs=1)` makes the test act for that visitor to a shared server. No worker starts."""
    monkeypatch.setattr(launch, "ensure_worker", lambda: None)

    def be(visitor, **limits):
        monkeypatch.setenv(hosting.SHARED_VARIABLE, hosting.Limits(**limits).model_dump_json())
        monkeypatch.setattr(hosting, "_identify", lambda: visitor)

    return be
