import pytest

from sda_lab import inspect
from tests.files import write_zip


@pytest.fixture
def read(tmp_path):
    """Inspects some files as the zip “a”."""
    return lambda files, **options: inspect(write_zip(tmp_path / "a.zip", files), **options)
