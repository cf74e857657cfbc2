"""A run's tables, in the terminal."""

import argparse
from collections.abc import Iterator

from ..results.comparison import DIVERGED, setting_of
from ..results.report import Fold
from ..runs.store import Run
from ..runs.summary import summarise
from ..runs.tables import table_of
from ..selection.rules import rule_of
from .output import emit, table, written


def show_run(options: argparse.Namespace, run: Run) -> None:
    if getattr(options, "format", None):
        emit(options, summarise(run), written(options, table_of([run])))
        return
    parts = [f"{run.title} ({run.spec.effort}): run {run.id}, {run.status}", run.error]
    if report := run.report:
        for fold in report.folds:
            parts += _fold(fold, run.spec.rule)
        if len(report.folds) > 1:
            header, *lines = table_of([run]).lines()
            parts += [table(header, lines), report.verdict]
        parts += report.notes
    emit(options, summarise(run), "\n\n".join(filter(None, parts)))


def _fold(fold: Fold, rule: str) -> Iterator[str]:
    if selection := fold.selection:
        rows = [
            (one.recipe.text, str(one.score), "selected" if one.recipe in selection.selected else "")
            for one in selection.candidates
            if one.score
        ]
        yield table(("candidate", "domain accuracy", ""), rows) if rows else ""
        yield "\n".join(f"{name}. {reason}" for name, reason in selection.reasons.items())
        yield from (one.verdict for one in reversed(rule_of(rule).evidence(selection)))
        yield selection.against_truth
    if results := [
        (one.method, str(one.score or DIVERGED), setting_of(one))
        for one in fold.trainings
        if one.score or one.diverged
    ]:
        yield table(
            ("method", f"accuracy on {fold.held_out_title or 'validation images'}", "setting"), results
        )
        yield fold.verdict
