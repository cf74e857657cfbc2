"""A result as a notebook shows it: the answer, a chart and a table.

Only the chart needs scripts, so the rest also shows where a notebook is not trusted.
"""

import base64
import gzip
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ..charts import grids
from ..charts.base import PLOTLY_SCRIPT, for_browser
from ..charts.selections import CHARTS
from ..charts.tables import figure_of
from ..results import comparison
from ..results.labelled import LabelledSite
from ..results.report import Report
from ..runs import naming
from ..runs.store import Run
from ..selection.rules import evidence_of
from ..words import counted
from .page import template, verdicts

Fields = Mapping[str, Any]

MOST_ROWS = 30
# A chart grows by its buttons and by names that it wraps. Beyond this many pixels, its frame scrolls.
FRAME_ROOM = 90


@dataclass(frozen=True, kw_only=True)
class View:
    verdicts: Sequence[str]
    warnings: Sequence[str] = ()
    sentences: Sequence[str] = ()
    # Each pair is the site that was left out, if any, and a recipe's text.
    recipes: Sequence[tuple[str | None, str]] = ()
    chart: dict[str, Any] | None = None
    caption: str = ""
    # The first row holds the headings.
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()


def of_run(run: Run, fields: Fields) -> str:
    report = run.report
    assert report
    selections = ((fold.held_out_title, fold.selection) for fold in report.folds)
    view = View(
        verdicts=[fields["verdict"]] if report.new_site else verdicts(run, report),
        warnings=report.warnings,
        recipes=[(title, one.recipe.text) for title, one in selections if one and one.recipe],
        notes=[note for note in report.notes if note not in report.warnings],
    )
    if site := report.new_site:
        return _html(_labelled(view, site, fields), fields)
    return _html((_compared if run.spec.methods else _selected)(view, run, report), fields)


def of_fields(job: str, fields: Fields) -> str:
    return _html(VIEWS[job](fields), fields)


def _html(view: View, fields: Fields) -> str:
    frame = view.chart and template("notebook_chart.html").render(chart=view.chart, plotly=_packed_plotly())
    height = view.chart and view.chart["height"] + FRAME_ROOM
    return template("notebook.html").render(
        view=view, frame=frame, frame_height=height, most=MOST_ROWS, keys=[*fields]
    )


@cache
def _packed_plotly() -> str:
    """Each output carries Plotly, so that it draws offline. Packing it saves three fifths."""
    return base64.b64encode(gzip.compress(PLOTLY_SCRIPT.read_bytes(), 6, mtime=0)).decode()


def _selected(view: View, run: Run, report: Report) -> View:
    selection = report.folds[0].selection
    assert selection
    drawn = next((one for one in evidence_of(run.spec.rule, selection) if one.chart), None)
    scores = {one.recipe: f"{one.score.mean:.1%}" for one in selection.candidates if one.score}
    rows = [
        (
            one.short_title,
            scores.get(one, ""),
            selection.reasons.get(one.text) or ("Selected." if one in selection.selected else ""),
        )
        for one in sorted(run.spec.candidates, key=lambda one: one not in selection.selected)
    ]
    if drawn:
        view = replace(view, chart=for_browser(**CHARTS[drawn.chart].of(selection)), caption=drawn.caption)
    return replace(view, rows=[("Candidate", "Site accuracy", "Outcome"), *rows])


def _compared(view: View, run: Run, report: Report) -> View:
    table = comparison.of_run(naming.in_full(run), report)
    chart = for_browser(figure_of(table, "Left-out site"), table.measure, 360)
    return replace(view, chart=chart, caption=table.caption, rows=[*table.lines()])


def _labelled(view: View, site: LabelledSite, fields: Fields) -> View:
    return replace(
        view,
        sentences=[*site.sentences, site.method],
        recipes=[(None, site.recipe.text)] if site.recipe else [],
        rows=_predictions(fields),
        warnings=[*view.warnings, *_skipped(fields)],
    )


def _predicted(fields: Fields) -> View:
    return View(
        verdicts=[fields["verdict"]],
        warnings=_skipped(fields),
        rows=_predictions(fields),
        notes=fields["notes"],
    )


def _predictions(fields: Fields) -> list[Sequence[str]]:
    flagged_first = sorted(fields["predictions"], key=lambda one: not one["flagged"])
    rows = ((one["file"], one["label"], f"{one['confidence']:.0%}", one["remark"]) for one in flagged_first)
    return [("File, flagged ones first", "Label", "Confidence", "Remark"), *rows]


def _skipped(fields: Fields) -> list[str]:
    count = counted(len(fields["skipped"]), "file")
    return [
        f"{count} could not be used, such as {one['file']}. {one['reason']}" for one in fields["skipped"][:1]
    ]


def _audited(fields: Fields) -> View:
    groups, description = fields["groups"], "Accuracy by site and class"
    cells = {(one["label"], one["domain"]): one["accuracy"] for one in groups}
    rows = [(one["domain"], one["label"], f"{one['images']:,}", f"{one['accuracy']:.0%}") for one in groups]
    return View(
        verdicts=[fields["verdict"]],
        sentences=fields["findings"],
        chart=for_browser(**grids.by_class_and_site(cells, ".0%", description, top=1)) if cells else None,
        caption=f"The accuracy of {fields['groups_of']}." if cells else "",
        rows=[("Site", "Class", "Pictures", "Accuracy"), *rows] if rows else [],
    )


def _inspected(fields: Fields) -> View:
    counts, classes = fields["counts"], fields["classes"]
    cells = {(name, domain): own.get(name, 0) for name in classes for domain, own in counts.items()}
    sizes = f"{counted(len(counts), 'site')} and {counted(len(classes), 'class', 'classes')}"
    rows = [(domain, f"{sum(own.values()):,}", f"{len(own):,}") for domain, own in counts.items()]
    return View(
        verdicts=[
            f"{fields['title']}: {counted(fields['images'], 'picture')} of {fields['side']} pixels, in "
            f"{sizes}."
        ],
        warnings=[*fields["warnings"], *_skipped(fields)],
        chart=for_browser(**grids.by_class_and_site(cells, ",", "Pictures by site and class")),
        rows=[("Site", "Pictures", "Classes"), *rows],
    )


VIEWS: dict[str, Callable[[Fields], View]] = {"inspect": _inspected, "audit": _audited, "predict": _predicted}
