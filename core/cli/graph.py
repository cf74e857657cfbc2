"""`sda-lab graph`: what a causal graph says about shortcuts and about adjustment."""

import argparse
import io
import sys
from dataclasses import asdict
from typing import Any

from ..causal import dagitty, edits, files, pictures
from ..causal.adjustment import implied_independences
from ..causal.analysis import analyse, independence
from ..causal.effect import attempt, effect
from ..causal.graph import USUAL_ROLE, Graph
from ..causal.open_paths import spell
from ..errors import LabError
from ..words import counted, listing
from .output import Commands, add_command, emit

GRAPH_HELP = "a JSON, DAGitty or DOT file, or a preset such as figure-1"
MAX_SETS = 1000
WRITERS = {"json": files.to_json, "dagitty": dagitty.write, "dot": pictures.to_dot, "svg": pictures.to_svg}


def register(commands: Commands) -> None:
    summary = "find what to augment and what to adjust for in a causal graph"
    add = add_command(commands, "graph", summary, run).add_argument
    add("graph", metavar="GRAPH", help=GRAPH_HELP)
    add("--independent", nargs=2, metavar="NODE", help="ask whether two nodes are independent")
    add("--given", nargs="+", default=[], metavar="NODE", help="given these nodes")
    add("--exposure", metavar="NODE", help="adjust for this node's effect, whatever is marked")
    add("--outcome", metavar="NODE", help="adjust for the effect on this node")
    add("--export", choices=WRITERS, help="print the graph instead")


def run(options: argparse.Namespace) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Arrows and exported files need UTF-8, whatever the locale is.
        sys.stdout.reconfigure(encoding="utf-8")
    if options.given and not options.independent:
        raise LabError("--given needs --independent and the two nodes to ask about.")
    if options.export and (options.json or options.independent):
        raise LabError("--export prints the graph alone: leave out --json and --independent.")
    graph = files.load_graph(options.graph)
    if options.exposure is not None and options.exposure == options.outcome:
        raise LabError("The exposure and the outcome must be two different nodes.")
    for mark in USUAL_ROLE:
        if (name := getattr(options, mark)) is not None:
            graph = edits.move_mark(graph, mark, name)
    if options.export:
        return print(WRITERS[options.export](graph), end="")

    answer, dag = analyse(graph), graph.digraph()
    result = {
        "nodes": graph.names,
        "edges": [edge.ends for edge in graph.edges],
        "note": graph.note,
        **asdict(answer),
    }
    size = f"{counted(len(graph.nodes), 'node')}, {counted(len(graph.edges), 'arrow')}"
    lines = [
        f"{graph.title or 'Graph'} ({size})",
        graph.note,
        answer.verdict,
        *(f"  open:   {spell(dag, path)}" for path in answer.spurious_paths),
        *(f"  closed: {spell(dag, path)}" for path in answer.closed_paths),
        answer.advice,
        *answer.missing,
        *(f"Warning: {warning}" for warning in answer.warnings),
    ]
    keys, sentences = _adjustment(graph)
    if (options.exposure or options.outcome) and "adjustment_sets" not in keys:
        raise LabError("Adjustment needs an exposure and an outcome. Give both --exposure and --outcome.")
    result |= keys
    lines += sentences
    if options.independent:
        first, second = options.independent
        asked = independence(graph, first, second, options.given)
        result["independent"] = asked.independent
        lines.append(asked.answer)
    emit(options, result, "\n".join(filter(None, lines)))


def _adjustment(graph: Graph) -> tuple[dict[str, Any], list[str]]:
    """The keys for the JSON, and the lines for a reader."""
    dag = graph.influences(intervened=True)
    implied = implied_independences(dag, graph.hidden, selected=graph.selected)
    keys: dict[str, Any] = {"independences": [one._asdict() for one in implied]}
    if not (found := effect(graph, MAX_SETS)):
        return keys, []
    sets, biasing = found.adjustment_sets, attempt(graph).biasing.paths
    keys |= {
        "exposures": found.exposures,
        "outcomes": found.outcomes,
        "adjustment_sets": sets,
        "all_sets_listed": found.all_sets_listed,
        "biasing_paths": biasing,
        "adjustment_verdict": found.verdict,
    }
    return keys, [
        found.verdict,
        *(f"  or for:  {listing(names)}" for names in sets[1:]),
        *(f"  biasing: {spell(dag, path)}" for path in biasing),
    ]
