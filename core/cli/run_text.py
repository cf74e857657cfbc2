"""A run in the terminal: its progress bar and its tables."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from tqdm import tqdm

from ..experiments.report import Fold, Report
from ..runs.store import Run
from ..runs.summary import summarise
from ..words import duration
from .output import emit, table


@contextmanager
def progress_bar() -> Iterator[Callable[[Report], None]]:
    with ExitStack() as stack:

        @cache
        def bar() -> "tqdm[None]":
            """Made with the first report, so that a refusal is not printed under an empty bar."""
            interval = 0.1 if sys.stderr.isatty() else 10
            style = "{percentage:3.0f}% |{bar:24}| {desc}"
            return stack.enter_context(tqdm(total=1000, bar_format=style, mininterval=interval, miniters=0))

        def on_report(report: Report) -> None:
            progress = report.progress
            left = f"{progress.activity}; about {duration(progress.seconds_left)} left"
            bar().set_description_str(left if progress.activity else "Done", refresh=False)
            bar().update(round(progress.share_done * 1000) - bar().n)

        try:
            yield on_report
        except KeyboardInterrupt:
            stack.close()
            print("Stopped. The same command picks up from the finished trials.", file=sys.stderr)
            raise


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
        yield selection.verdict
    if results := [(one.method, one.recipe.text, str(one.score)) for one in fold.trainings if one.score]:
        yield table(("method", "recipe", f"accuracy on {fold.held_out_title}"), results)
        yield fold.verdict
