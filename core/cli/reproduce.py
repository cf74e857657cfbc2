"""`sda-lab reproduce`: the paper's figure and tables, ours beside the published."""

import argparse
import sys

from .. import tables
from ..data import pacs
from ..data.catalogue import locate
from ..errors import LabError
from ..paper import assemble, exhibits
from ..paper.exhibits import EXHIBITS, PACS_TITLE, Exhibit, Reproduction
from ..runs.launch import run_here
from ..training.pretrained import lasting_name
from .experiments import add_training_settings
from .output import Commands, add_command, add_format, emit, written
from .progress import Bar


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "reproduce", "run the paper's experiments, beside its published figures", _run
    )
    parser.epilog = (
        "--model, --tuning, --size and --images-per-domain are for PACS alone. "
        "Figure 5 takes --seeds as its repeats only if no table is named beside it."
    )
    parser.add_argument(
        "tables", nargs="*", metavar="TABLE", help=f"from {', '.join(EXHIBITS)} (default: all)"
    )
    parser.add_argument("--pacs", metavar="DATA", help="your copy of PACS (default: download it)")
    add_training_settings(parser, Reproduction().rule)
    add_format(parser)


def _run(options: argparse.Namespace) -> None:
    chosen = list(dict.fromkeys(map(exhibits.find, options.tables or EXHIBITS)))
    settings = {name: getattr(options, name) for name in Reproduction.model_fields}
    how = Reproduction.checked(**settings | {"model": lasting_name(options.model)})
    results, texts = [], []
    with Bar() as bar:
        how = how.but(pacs=_find_pacs(options, chosen, bar))
        for exhibit, specs in [(exhibit, exhibit.specs(how)) for exhibit in chosen]:
            runs = {data: [run_here(spec, bar.show_report) for spec in some] for data, some in specs.items()}
            reports = {data: [run.report for run in some] for data, some in runs.items()}
            # The few seeds that suit a training are no number of repeats for the simulation.
            own = how if exhibit.data or len(chosen) == 1 else how.but(seeds=None)
            table = assemble.table(exhibit, own, reports)
            ids = [run.id for some in runs.values() for run in some]
            results.append({"name": exhibit.name, "runs": ids} | tables.as_json(table))
            texts.append(written(options, table))
    emit(options, {"effort": how.effort, "tables": results}, *texts)


def _find_pacs(options: argparse.Namespace, chosen: list[Exhibit], bar: Bar) -> str | None:
    if not any(PACS_TITLE in exhibit.data for exhibit in chosen):
        return None
    try:
        return locate(options.pacs or pacs.NAME, progress=bar.show)
    except LabError as error:
        if options.pacs:
            raise
        advice = f"{error} Here, give it with --pacs."
        if all(exhibit.data == (PACS_TITLE,) for exhibit in chosen):
            raise LabError(advice) from None
        print(f"Going on without PACS. {advice}", file=sys.stderr)
        return None
