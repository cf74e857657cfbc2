"""A real Dask scheduler and its workers on loopback. They share no folder with the run."""

import json
import os
import subprocess
import sys

import distributed

from sda_lab.core.paths import ROOT
from tests.runs.test_queue import eventually


class Dask:
    def __init__(self, folder, preload=None):
        self.folder, self.processes, self.preload = folder, [], ["--preload", preload] if preload else []
        file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file
        )
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, *arguments):
        home = self.folder / f"home-{len(self.processes)}"
        home.mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            *self.preload,
        ]
        environment = os.environ | {
            "SDA_LAB_HOME": str(home),
            "DASK_TEMPORARY_DIRECTORY": str(home),
            "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
            "HF_HUB_OFFLINE": "1",
        }
        self.processes.append(subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        return self._start(
            "worker", self.address, "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"
        )

    def close(self):
        self.client.close(timeout=2)
        for process in self.processes:
            process.kill()
            process.wait()
