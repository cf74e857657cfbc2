import pytest

from sda_lab.core.api import find_data
from tests.files import tinted_files, write_folder


@pytest.fixture
def tints(tmp_path):
    return find_data(str(write_folder(tmp_path / "tinted", tinted_files(side=16))), {})
