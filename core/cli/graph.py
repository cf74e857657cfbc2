"""`sda-lab graph`: what a causal graph says about shortcuts."""

import argparse
import io
import sys
from dataclasses import asdict

from ..errors import LabError
from .output import Commands, add_command, emit

GRAPH_HELP = "a JSON or DAGitty file, or a preset such as figure-1"


def register(commands: Commands) -> None:
    parser = add_command(commands, "graph", "Find a causal graph's spurious paths and what to augment.", run)
    parser.add_argument("graph", metavar="GRAPH", help=GRAPH_HELP)
    parser.add_argument(
        "--independent", nargs=2, metavar="NODE", help="ask whether two nodes are independent"
    )
    parser.add_argument("--given", nargs="+", default=[], metavar="NODE", help="given these nodes")
    parser.add_argument("--export", choices=("json", "dagitty", "dot", "svg"), help="print the graph instead")


def run(options: argparse.Namespace) -> None:
    from ..causal import dagitty, files, pictures
    from ..causal.analysis import analyse, independence
    from ..causal.open_paths import spell
    from ..words import counted

    if isinstance(sys.stdout, io.TextIOWrapper):
        # Arrows and exported files need UTF-8, whatever the locale is.
        sys.stdout.reconfigure(encoding="utf-8")
    if options.given and not options.independent:
        raise LabError("--given needs --independent and the two nodes to ask about.")
    if options.export and (options.json or options.independent):
        raise LabError("--export prints the graph alone: leave out --json and --independent.")
    graph = files.load_graph(options.graph)
    if options.export:
        writers = {
            "json": files.to_json,
            "dagitty": dagitty.write,
            "dot": pictures.to_dot,
            "svg": pictures.to_svg,
        }
        print(writers[options.export](graph), end="")
        return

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
    if options.independent:
        first, second = options.independent
        asked = independence(graph, first, second, options.given)
        result["independent"] = asked.independent
        lines.append(asked.answer)
    emit(options, result, "\n".join(filter(None, lines)))
