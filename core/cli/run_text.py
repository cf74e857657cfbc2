"""A run's tables, in the terminal."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ..results.comparison import DIVERGED, model_sentence, setting_of
from ..results.report import Fold
from ..runs import naming
from ..runs.store import Run
from ..runs.summary import summarise
from ..runs.tables import table_of
from ..selection.rules import evidence_of
from ..selection.selection import Selection
from .label_text import labels_text
from .output import emit, table, written


def show_run(options: argparse.Namespace, run: Run, written_to: Path | None = None) -> None:
    summary = summarise(run)
    if getattr(options, "format", None):
        return emit(options, summary, written(options, table_of([run])))
    parts = [f"{naming.in_full(run)}: run {run.id}, {run.status}", run.error]
    if run.report and run.report.new_site:
        parts.append(labels_text(summary, written_to))
    elif report := run.report:
        for fold in report.folds:
            parts += _fold(fold, run.spec.rule)
        if len(report.folds) > 1:
            header, *lines = table_of([run]).lines()
            parts += [table(header, lines), report.verdict]
        parts += report.notes
    emit(options, summary, *parts)


def _fold(fold: Fold, rule: str) -> Iterator[str]:
    if selection := fold.selection:
        yield _candidates(selection)
        yield "\n".join(f"{name}. {reason}" for name, reason in selection.reasons.items())
        yield from (one.verdict for one in reversed(evidence_of(rule, selection)))
        yield selection.against_truth
    if results := [
        (
            one.method,
            str(one.balanced or ("" if one.score else DIVERGED)),
            str(one.score or ""),
            setting_of(one),
        )
        for one in fold.trainings
        if one.score or one.diverged
    ]:
        where = fold.held_out_title or "validation images"
        yield table(("method", f"balanced accuracy on {where}", "plain accuracy", "setting"), results)
        yield "\n".join(filter(None, map(model_sentence, fold.trainings)))
        yield fold.verdict


def _candidates(selection: Selection) -> str:
    """Where a shortlist decided, it takes the place of the domain accuracies."""
    if selection.shortlist:
        contenders = [
            (one.recipe.text, one.model, f"{one.accuracy:.1%}", "selected" if one.is_selected else "")
            for one in selection.shortlist.contenders
            if one.accuracy is not None
        ]
        return table(("recipe", "model", "on left-out domains", ""), contenders)
    candidates = [
        (one.recipe.text, str(one.score), "selected" if one.recipe in selection.selected else "")
        for one in selection.candidates
        if one.score
    ]
    return table(("candidate", "domain accuracy", ""), candidates)
