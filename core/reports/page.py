"""A finished run as one HTML file, which needs no network and no SDA Lab."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import jinja2

from ..causal.pictures import to_svg
from ..charts.base import PLOTLY_SCRIPT, for_browser
from ..charts.curves import learning_curves
from ..charts.pictures import data_address
from ..charts.selections import CHARTS
from ..charts.tables import as_html, figure_of
from ..data.catalogue import BENCHMARKS, family
from ..data.splits import showcase
from ..errors import LabError
from ..experiments.efforts import DESCRIPTIONS
from ..experiments.methods import method_of
from ..paths import ASSETS
from ..results import comparison
from ..results.labelled import ALIKE, LabelledSite
from ..results.report import Fold, Report
from ..review.wording import ABOUT_COUNTS
from ..runs import naming, owners, reviews
from ..runs.store import Run
from ..selection.measured_graph import CAPTION
from ..selection.rules import evidence_of
from ..words import duration, listing
from . import command, explanations, figures, outward, pictures, references

PICTURED_DOMAINS, PICTURES_EACH, PICTURE_SIDE = 12, 8, 96
LISTED_PREDICTIONS = 1000


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([ASSETS / "templates", ASSETS / "components"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(name)


def of_run(run: Run, *, with_pictures: bool = True) -> str:
    report = run.report
    if run.status != "finished" or report is None:
        raise LabError(f"Run {run.id} is {run.status}, and only a finished run has a report.")
    owners.check_exists(run.id)
    table = comparison.of_run(naming.in_full(run), report) if run.spec.methods else None
    spec = outward.spec_of(run.spec)
    return template("report.html").render(
        run=replace(run, spec=spec),
        settings=naming.of_run(run),
        explanations=explanations,
        report=report,
        question=_question(run),
        verdicts=[report.verdict] if table and report.verdict else verdicts(run, report),
        new_site=report.new_site and _about_site(run, report, report.new_site, with_pictures),
        caveats=[*(note for note in report.notes if note not in report.warnings), *_caveats(run)],
        pictures=_pictures(run, report) if with_pictures else {},
        table=table,
        table_html=table and as_html(table),
        table_chart=table and for_browser(figure_of(table, "Left-out site"), table.measure, 360),
        folds=[
            _about_fold(run, report, fold, with_pictures)
            for fold in report.folds
            if fold.selection or fold.trainings or fold.graph
        ],
        graph_caption=CAPTION,
        took=duration(run.seconds),
        command=command.text(spec),
        own_steps=list(dict.fromkeys(step.name for recipe in run.spec.recipes for step in recipe.own_steps)),
        bibtex=references.of_run(run.spec, report),
        is_built_in=family(run.spec.data) in BENCHMARKS,
        plotly=PLOTLY_SCRIPT.read_text(encoding="utf-8"),
    )


def _question(run: Run) -> str:
    if run.spec.new_site:
        return "What do the new site’s pictures show, and how far can their labels be trusted?"
    if not run.spec.methods:
        return "Which augmentation should a model be trained with, to cope with a new site?"
    where = (
        "pictures set aside from the training sites"
        if run.spec.all_domains
        else "a site that it has never seen"
    )
    methods = listing((method_of(name).subject for name in run.spec.methods), "or")
    return f"How well does a model do on {where}, when it is trained with {methods}?"


def verdicts(run: Run, report: Report) -> list[str]:
    if report.new_site:
        return [reviews.verdict(run)]
    selection = report.folds[0].selection if len(report.folds) == 1 else None
    said = [*([selection.verdict, selection.against_truth] if selection else []), report.verdict]
    return [sentence for sentence in said if sentence]


def _caveats(run: Run) -> Iterator[str]:
    if run.spec.new_site and run.spec.new_site.is_predicted:
        return
    yield f"The effort was “{run.spec.effort}”. {DESCRIPTIONS[run.spec.effort]}"
    yield "Intervals cover the luck of the test pictures, and not that of training or the choice of sites."
    yield "A new site can differ in ways that none of these sites shows."


def _about_site(run: Run, report: Report, site: LabelledSite, with_pictures: bool) -> dict[str, Any]:
    review = reviews.of(run)
    return {
        "counts": review.counts,
        "about_counts": ABOUT_COUNTS,
        "differences": [
            (
                one.sentence,
                [
                    [data_address(side, PICTURE_SIDE) for side in pair]
                    for pair in (pictures.pairs(run, report, one) if with_pictures else ())
                ],
            )
            for one in site.differences or ()
        ],
        "alike": ALIKE if site.differences == () else "",
        "method": site.method,
        "rows": sorted(review.table, key=lambda one: not one.flagged)[:LISTED_PREDICTIONS],
        "pictures": site.pictures,
        "skipped": site.skipped[:LISTED_PREDICTIONS],
    }


def _about_fold(run: Run, report: Report, fold: Fold, with_pictures: bool) -> dict[str, Any]:
    selection, has_curves = fold.selection, any(training.curves for training in fold.trainings)
    return {
        "fold": fold,
        "graph": fold.graph and to_svg(fold.graph.graph(), fold.graph.highlight),
        "aspects": {
            name: [(site, data_address(pixels, PICTURE_SIDE)) for site, pixels in examples]
            for name, examples in (
                fold.graph.examples(pictures.dataset_of(run, report)) if fold.graph and with_pictures else {}
            ).items()
        },
        "pictures": {
            name: [data_address(one, PICTURE_SIDE) for one in row]
            for name, row in (pictures.of_selection(run, report, fold) if with_pictures else {}).items()
        },
        "models": [*filter(None, map(comparison.model_sentence, fold.trainings))],
        "evidence": [
            (one, for_browser(**CHARTS[one.chart].of(selection)) if one.chart else None)
            for one in evidence_of(run.spec.rule, selection)
        ]
        if selection
        else [],
        "reasons": selection.reasons_for(run.spec.candidates) if selection else [],
        "curves": has_curves
        and for_browser(learning_curves(fold.trainings), "Accuracy as each model trains", 380),
        "confusions": [
            (method_of(one.method), for_browser(**figures.confusion(report, fold, one)))
            for one in fold.trainings
            if one.trials
        ],
        "details": [comparison.details(one) for one in fold.trainings],
    }


def _pictures(run: Run, report: Report) -> dict[str, list[str]]:
    if not (dataset := pictures.dataset_of(run, report)):
        return {}
    return {
        name: [
            data_address(one, PICTURE_SIDE)
            for one in showcase(dataset.training_images([name]), PICTURES_EACH, 0).pixels()
        ]
        for name in dataset.domain_names[:PICTURED_DOMAINS]
    }
