"""Kills compare, label, a review and an import at random moments. It stops at the first thing that is lost.

A kill counts only if it comes after the job has begun and before it has its outcome.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

from tabulate import tabulate

from tests.browser.harness import Server
from tests.faults.jobs import JOBS
from tests.faults.killing import SELECT_AND_TRAIN, survive
from tests.faults.killing_jobs import Killer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300, help="shared evenly among the jobs")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=[*JOBS])
    parser.add_argument("--app-kills", type=int, default=0, help="further kills, of a server or its worker")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        killer, each = Killer(Path(folder)), -(-options.kills // len(options.jobs))
        rows = [{"job": job, **killer.kill(job, each, options.seed)} for job in options.jobs if each]
        print(tabulate(rows, "keys", missingval="0"))
    if victims := random.Random(options.seed).choices(["worker", "server"], k=options.app_kills):
        with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server:
            os.environ["SDA_LAB_HOME"] = home
            print(tabulate(survive(server, victims, SELECT_AND_TRAIN, options.seed).items()))
    print("Nothing finished or answered was lost, and nothing stayed running or half imported.")


if __name__ == "__main__":
    main()
