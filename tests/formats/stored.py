"""What the first release stored. These files are never rewritten: a new format gets a folder of its own."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

STORED = Path(__file__).with_name("version-1")


def install(home):
    """One finished run, with its model and its data set."""
    shutil.copytree(STORED / "home", home)
    install_runs(home, STORED)


def install_runs(home, folder):
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript((folder / "runs.sql").read_text(encoding="utf-8"))
