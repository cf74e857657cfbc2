"""Kills the worker or the server fifty times, at random moments. It stops at the first thing that is lost."""

import argparse
import os
import random
import tempfile
from pathlib import Path

from tabulate import tabulate

from tests.browser.harness import Server
from tests.faults.killing import SELECT_AND_TRAIN, survive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    victims = random.Random(options.seed).choices(["worker", "server"], k=options.kills)
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server:
        os.environ["SDA_LAB_HOME"] = home
        print(tabulate(survive(server, victims, SELECT_AND_TRAIN, options.seed).items()))
    print("No finished trial or run was lost, and none stayed running.")


if __name__ == "__main__":
    main()
