"""The table of one stored run, or of several side by side."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from ..data.catalogue import BENCHMARKS, family
from ..data.imports import library
from ..errors import LabError
from ..results import comparison
from ..tables import Table
from . import naming
from .store import Run

MAX_SIDE_BY_SIDE = 8


def describe(run: Run) -> str:
    facts = f"{naming.in_full(run)}, {run.created:%d %b %Y %H:%M}"
    return ", ".join([facts, *_cautions(run)])


def _cautions(run: Run) -> list[str]:
    unfinished = [] if run.status == "finished" else [f"{run.status} and not finished"]
    return [*unfinished, *(["from a run file"] if run.is_imported else [])]


def _are_on_same_data(first: Run, second: Run) -> bool:
    """Each seed draws a benchmark's or a world's images afresh, and those count as the same data."""
    assert first.report and second.report
    if first.report.fingerprint and first.report.fingerprint == second.report.fingerprint:
        return True
    if (name := first.spec.data) != second.spec.data:
        return False
    if family(name) in BENCHMARKS:
        return True
    # A world in a file of the user's may have been edited between the runs, and one that we keep cannot.
    return bool((entry := library.get(name)) and entry.is_world and entry.is_copy)


def table_of(runs: Sequence[Run]) -> Table:
    if len(runs) > MAX_SIDE_BY_SIDE:
        raise LabError(f"At most {MAX_SIDE_BY_SIDE} runs fit side by side, not {len(runs)}.")
    reports, notes = {}, []
    for letter, run in zip(ascii_uppercase, runs, strict=False):
        if not (run.report and run.spec.methods):
            raise LabError(f"Run {run.id} has trained no model, so it has no accuracies to put in a table.")
        if len(runs) == 1:
            return comparison.of_run(", ".join([naming.in_full(run), *_cautions(run)]), run.report)
        reports[f"run {letter}"] = run.report
        notes.append(" ".join([f"Run {letter}: {describe(run)}.", *run.report.notes]))
    if not (is_same_data := all(_are_on_same_data(runs[0], run) for run in runs[1:])):
        notes.insert(0, "These runs are on different data sets, so a difference may be the data’s doing.")
    table = comparison.side_by_side(reports, notes, is_same_data=is_same_data)
    # The rows come run by run, with one for each method.
    origins = [
        f"{run.id}: {describe(run)}" for run in runs if run.report for _ in comparison.by_method(run.report)
    ]
    return replace(
        table, rows=tuple(replace(row, run=origin) for row, origin in zip(table.rows, origins, strict=True))
    )
