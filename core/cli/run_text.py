"""A run's tables, in the terminal."""

import argparse
from collections.abc import Iterator

from ..experiments.report import Fold
from ..runs.store import Run
from ..runs.summary import summarise
from .output import emit, table


def show_run(options: argparse.Namespace, run: Run) -> None:
    parts = [f"{run.title} ({run.spec.effort}): run {run.id}, {run.status}", run.error]
    if report := run.report:
        for fold in report.folds:
            parts += _fold(fold)
        parts += [report.verdict if len(report.folds) > 1 else "", *report.notes]
    emit(options, summarise(run), "\n\n".join(filter(None, parts)))


def _fold(fold: Fold) -> Iterator[str]:
    if selection := fold.selection:
        rows = [
            (one.recipe.text, str(one.score), "selected" if one.recipe in selection.selected else "")
            for one in selection.candidates
            if one.score
        ]
        yield table(("candidate", "domain accuracy", ""), rows) if rows else ""
        if selection.findings:
            yield "\n".join(
                f"{name}. {reason}" for name, reason in selection.reasons.items() if selection.findings.alone
            )
            yield selection.paper_verdict
        yield selection.verdict
        yield selection.against_truth
    if results := [(one.method, one.recipe.text, str(one.score)) for one in fold.trainings if one.score]:
        yield table(
            ("method", "recipe", f"accuracy on {fold.held_out_title or 'validation images'}"), results
        )
        yield fold.verdict
