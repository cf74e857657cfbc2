"""Whether the measured graph shows what was planted. It trains nothing.

`python -m benchmarks.measured_graph [FIRST_SEED [COUNT]]`. It was developed on seeds below 20.
"""

import sys

from benchmarks import planted_worlds
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.selection.guarded.graph_meter import GraphMeter
from sda_lab.core.selection.measured_graph import ASPECTS


def main(first: int = 1000, worlds: int = 40) -> None:
    right = 0
    for seed in range(first, first + worlds):
        kind, dataset = planted_worlds.world(seed)
        images = dataset.training_images([one for one in dataset.domain_names if one != dataset.test_domain])
        shown = {ASPECTS[name].steps[0] for name in GraphMeter(images, seed).under(Recipe()).aspects}
        planted = set(dataset.planted)
        right += shown == planted
        print(
            seed, kind, sorted(planted), "missed", sorted(planted - shown), "extra", sorted(shown - planted)
        )
    print(f"exactly the planted aspects in {right} of {worlds} worlds")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
