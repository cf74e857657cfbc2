"""A finished run as one HTML file, which needs no network and no SDA Lab."""

from collections.abc import Iterator
from typing import Any

import jinja2

from ..charts import runs as charts
from ..charts.base import PLOTLY_SCRIPT, for_browser
from ..charts.pictures import data_address
from ..charts.tables import as_html, figure_of
from ..data.catalogue import BENCHMARKS, family, open_dataset
from ..data.splits import showcase
from ..errors import LabError
from ..experiments import comparison
from ..experiments.efforts import DESCRIPTIONS
from ..experiments.methods import METHODS
from ..experiments.report import Fold, Report
from ..paths import ASSETS
from ..runs.store import Run
from ..words import duration, listing
from . import command

PICTURED_DOMAINS, PICTURES_EACH, PICTURE_SIDE = 12, 8, 96


def of_run(run: Run) -> str:
    report = run.report
    if run.status != "finished" or report is None:
        raise LabError(f"Run {run.id} is {run.status}, and only a finished run has a report.")
    table = comparison.of_run(run.title, report) if run.spec.methods else None
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([ASSETS / "templates", ASSETS / "components"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("report.html").render(
        run=run,
        report=report,
        question=_question(run),
        verdicts=_verdicts(report),
        caveats=[*report.notes, *_caveats(run, report)],
        pictures=_pictures(run, report),
        table=table,
        table_html=table and as_html(table),
        table_chart=table and for_browser(figure_of(table, "Held-out domain"), table.measure, 360),
        folds=[
            (fold, _charts_of(fold), [comparison.details(one) for one in fold.trainings])
            for fold in report.folds
        ],
        took=duration(run.seconds),
        command=command.text(run.spec),
        is_built_in=family(run.spec.data) in BENCHMARKS,
        plotly=PLOTLY_SCRIPT.read_text(encoding="utf-8"),
    )


def _question(run: Run) -> str:
    if not run.spec.methods:
        return "Which augmentation best hides which domain an image comes from?"
    where = (
        "images set aside from the training domains"
        if run.spec.all_domains
        else "a domain that it has never seen"
    )
    methods = listing((METHODS[name].subject for name in run.spec.methods), "or")
    return f"How well does a model do on {where}, when it is trained with {methods}?"


def _verdicts(report: Report) -> list[str]:
    selection = report.folds[0].selection if len(report.folds) == 1 else None
    said = [*([selection.verdict, selection.against_truth] if selection else []), report.verdict]
    return [sentence for sentence in said if sentence]


def _caveats(run: Run, report: Report) -> Iterator[str]:
    yield f"The effort was “{run.spec.effort}”. {DESCRIPTIONS[run.spec.effort]}"
    yield (
        "With one seed, there is no telling how much of any figure is luck."
        if run.spec.seeds == 1
        else "A standard error is over seeds. It does not cover the choice of domains or of images."
    )
    yield "A new domain can differ in ways that none of these domains shows."
    if any(fold.selection and fold.selection.findings for fold in report.folds):
        yield "The guarded rule is SDA Lab’s own, and not the paper’s."


def _charts_of(fold: Fold) -> dict[str, dict[str, Any]]:
    found = {}
    if selection := fold.selection:
        height = charts.height_for(selection)
        found["bars"] = for_browser(
            charts.domain_accuracy(selection), "Domain accuracy under each candidate", height
        )
        if selection.findings and selection.findings.alone:
            description = "Domain signal removed against label signal lost"
            found["trade_off"] = for_browser(charts.trade_off(selection.findings), description, height)
    if any(training.curves for training in fold.trainings):
        found["curves"] = for_browser(
            charts.learning_curves(fold.trainings), "Accuracy as each model trains", 380
        )
    return found


def _pictures(run: Run, report: Report) -> dict[str, list[str]]:
    """By domain. There are none if the images have gone or changed since."""
    try:
        dataset = open_dataset(run.spec.data, run.spec.seed)
    except LabError:
        return {}
    if dataset.fingerprint != report.fingerprint:
        return {}
    return {
        name: [
            data_address(one, PICTURE_SIDE)
            for one in showcase(dataset.training_images([name]), PICTURES_EACH, 0).pixels()
        ]
        for name in dataset.domain_names[:PICTURED_DOMAINS]
    }
