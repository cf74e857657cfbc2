"""`sda-lab simulate`: the paper's Figure 5, for any causal graph."""

import argparse

from ..causal.files import load_graph, presets
from ..causal.findings import about_grid
from ..causal.scm import Settings
from ..causal.simulation import Score, Simulation
from .graph import GRAPH_HELP
from .output import Commands, add_command, emit, flag, given, table

MEANINGS = {
    "repeats": "how many times to draw new matrices and data",
    "seed": "the same seed gives the same numbers",
    "dimensions": "of each node",
    "samples": "training rows, and as many test rows",
    "noise": "standard deviation of the noise of each node that has parents",
    "weight_scale": "standard deviation of the matrices' entries",
    "augmentation_range": "augmenting adds uniform noise between minus and plus this",
    "new_domain_spread": "standard deviation of the domain at test time",
}


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "simulate", "simulate a causal graph and measure what augmenting gains", run
    )
    parser.epilog = "The defaults are the settings of the paper's Figure 5."
    parser.add_argument("graph", metavar="GRAPH", nargs="?", help=f"{GRAPH_HELP} (default: figure-4)")
    for name, default in Settings():
        parser.add_argument(flag(name), type=type(default), metavar="N", help=MEANINGS[name])


def run(options: argparse.Namespace) -> None:
    from ..causal import invariance  # SciPy is slow to load, and no other command needs it at once.

    graph = presets()["figure-4"] if options.graph is None else load_graph(options.graph)
    simulation = Simulation(graph, Settings.checked(**given(options, MEANINGS)))
    baselines, verdict = simulation.baselines(), about_grid(simulation)
    chosen = invariance.choose(simulation)
    result = {
        **{name: score.test.mean for name, score in baselines.items()},
        "grid": simulation.grid_rows(),
        "baselines": {name: score.row() for name, score in baselines.items()},
        "invariant": {
            name: {"kept": one.usual[0], "share": one.usual[1], **one.score.row()}
            for name, one in chosen.items()
        },
        "settings": simulation.settings.model_dump(),
        "verdict": verdict,
    }

    def cell(score: Score) -> str:
        return "{:.3f} ± {:.3f}".format(*score.test)

    domain_dims, label_dims = (sorted(set(counts)) for counts in zip(*simulation.grid, strict=True))
    grid = table(
        ["label \\ domain", *map(str, domain_dims)],
        [[str(row), *(cell(simulation.grid[column, row]) for column in domain_dims)] for row in label_dims],
    )
    others = table(
        ["baseline", "test MSE", "exact"],
        [[name.replace("_", " "), cell(score), f"{score.exact:.3f}"] for name, score in baselines.items()],
    )
    heading = f"Test MSE ± standard error over {simulation.settings.repeats} repeats, by dimensions augmented"
    invariant = "\n".join(invariance.sentences(chosen)) or invariance.obstacle(simulation)
    emit(options, result, f"{heading}\n{grid}", others, invariant, verdict)
