import pytest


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
