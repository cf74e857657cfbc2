import hashlib
import io
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow.parquet as pq
import pytest

from sda_lab import inspect
from tests.files import SITE_COUNTS, hugging_face_table, sites

SHARD = "data/train-00000-of-00001.parquet"


@pytest.fixture
def stand_in(monkeypatch):
    """Answers as the hub does for one data set. Gives the list of requests."""
    table, requests = io.BytesIO(), []
    pq.write_table(hugging_face_table(sites()), table)
    files = {"README.md": b"PACS", SHARD: table.getvalue()}
    about = {
        "id": "flwrlabs/pacs",
        "siblings": [{"rfilename": path, "size": len(files[path])} for path in files],
    }
    answers = {f"/datasets/flwrlabs/pacs/resolve/main/{path}": one for path, one in files.items()}
    answers["/api/datasets/flwrlabs/pacs"] = json.dumps(about).encode()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            body = answers.get(self.path.split("?")[0], b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", len(body))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield requests
        server.shutdown()


def inspect_pacs(tmp_path):
    """In a process of its own, because the hub's client reads its address when it is imported."""
    environment = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    del environment["HF_HUB_CACHE"]
    assert environment["HF_ENDPOINT"].startswith("http://127.0.0.1:")
    command = [sys.executable, "-m", "sda_lab.core.cli", "inspect", "pacs", "--json"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_pacs_downloads_once_with_progress(stand_in, tmp_path):
    first = inspect_pacs(tmp_path)
    assert "Downloading PACS" in first.stderr and json.loads(first.stdout)["counts"] == SITE_COUNTS
    stand_in.clear()
    assert inspect_pacs(tmp_path).stdout == first.stdout and not stand_in


def test_offline_it_says_how_to_supply_a_copy(monkeypatch, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        result = inspect_pacs(tmp_path)
    assert (
        result.returncode == 2 and "cannot be reached" in result.stderr and "give its path" in result.stderr
    )


@pytest.mark.skipif("SDA_LAB_PACS" not in os.environ, reason="SDA_LAB_PACS does not name a copy of PACS")
def test_the_real_pacs_has_the_papers_counts():
    sizes = {
        domain: sum(row.values()) for domain, row in inspect(os.environ["SDA_LAB_PACS"])["counts"].items()
    }
    assert sizes == {"art_painting": 2048, "cartoon": 2344, "photo": 1670, "sketch": 3929}
