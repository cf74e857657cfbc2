"""Processor time against an earlier commit, with nothing cached. It needs git.

`python -m benchmarks.release COMMIT "compare signs.zip" "compare rotated-mnist --hold-out 0" ...` runs each
command with that commit's code and then with today's.
"""

import io
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import Figure, measure_command, show


def compared(command: str, earlier: str) -> Figure:
    with patch.dict(os.environ, PYTHONPATH=earlier):
        then = measure_command(*shlex.split(command))
    now = measure_command(*shlex.split(command))
    details = [f"{one.processor_seconds:.0f} s and {one.peak_bytes / 1e9:.2f} GB" for one in (then, now)]
    print(command, then.output[-900:], now.output[-900:], *details, sep="\n", file=sys.stderr)
    return Figure(
        command, then.processor_seconds / now.processor_seconds, "", "{} then; {} now".format(*details)
    )


def main(commit: str, *commands: str) -> None:
    packed = subprocess.check_output(
        ["git", "archive", "--prefix", "sda_lab/", commit], cwd=Path(__file__).parents[1]
    )
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder, filter="data")
        show([compared(command, folder) for command in commands])


if __name__ == "__main__":
    main(*sys.argv[1:])
