import sqlite3
from contextlib import closing
from pathlib import Path

from sda_lab.core.data.imports.library import Entry
from sda_lab.core.runs import owners, queue, store

STORED = Path(__file__).with_name("version-2")


def test_a_shared_queue_keeps_its_order_and_its_owners(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript((STORED / "runs.sql").read_text(encoding="utf-8"))
    found = [(store.get(one).spec.seed, owners.of(one)) for one in queue.waiting()]
    assert found == [(0, {"ann", "cy"}), (2, {"bob"}), (1, {"ann"})]


def test_an_upload_keeps_its_owner():
    assert Entry.from_json((STORED / "entry.json").read_bytes()).owner == "cy"
