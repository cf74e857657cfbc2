"""Methods by held-out domain, as a table: for one run, or for several side by side."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from ..experiments.methods import method_of
from ..scores import Score
from ..tables import Cell, Row, Table
from . import verdicts
from .report import Report, Training

AVERAGE, WORST = "Average", "Worst domain"
NO_DOMAIN = "Validation images"
DIVERGED = "diverged"
MEASURE = "Accuracy on the held-out domain"

# One method's trainings are kept by the title of the held-out domain.
ByDomain = Mapping[str, Training]


def cell(score: Score | None) -> Cell:
    return Cell(score.mean, score.standard_error) if score else Cell()


def by_method(report: Report) -> dict[str, dict[str, Training]]:
    found: dict[str, dict[str, Training]] = {}
    for fold in report.folds:
        for training in fold.trainings:
            found.setdefault(training.method, {})[fold.held_out_title or NO_DOMAIN] = training
    return found


def domain_cell(training: Training | None) -> Cell:
    if training is None:
        return Cell()
    return Cell(remark=DIVERGED) if training.diverged else cell(training.score)


def average(trainings: ByDomain, domains: Sequence[str]) -> Score | None:
    """There is no average unless the method has a figure for each of `domains`."""
    has_all = all(domain in trainings for domain in domains)
    return verdicts.average([trainings[domain] for domain in domains]) if has_all else None


def _row(title: str, method: str, trainings: ByDomain, domains: Sequence[str]) -> Row:
    cells = [domain_cell(trainings.get(domain)) for domain in domains]
    if len(domains) > 1:
        mean = average(trainings, domains)
        worst, name = min(zip(cells, domains, strict=True), key=lambda pair: pair[0].value or 0)
        cells += [cell(mean), Cell(worst.value, worst.error, name) if mean else Cell()]
    return Row(title, tuple(cells), method=method)


def _domains(reports: Sequence[Report]) -> list[str]:
    return list(
        dict.fromkeys(fold.held_out_title or NO_DOMAIN for report in reports for fold in report.folds)
    )


def _columns(domains: Sequence[str]) -> tuple[str, ...]:
    return (*domains, *((AVERAGE, WORST) if len(domains) > 1 else ()))


def of_run(title: str, report: Report) -> Table:
    domains = _domains([report])
    rows = [
        _row(method_of(name).title, name, trainings, domains) for name, trainings in by_method(report).items()
    ]
    measure = "Accuracy on images set aside from the training domains" if domains == [NO_DOMAIN] else MEASURE
    return Table(
        title, "Method", _columns(domains), tuple(rows), measure, verdict=report.verdict, notes=report.notes
    )


def side_by_side(reports: Mapping[str, Report], notes: Sequence[str]) -> Table:
    """`reports` are by a short name for each run."""
    domains, rows, scores = _domains([*reports.values()]), [], {}
    for run, report in reports.items():
        for name, trainings in by_method(report).items():
            rows.append(_row(f"{run}: {method_of(name).title}", "", trainings, domains))
            if score := average(trainings, domains):
                scores[f"{method_of(name).subject} in {run}"] = score
    verdict = "These runs hold out different domains, so they have no average in common."
    if len(scores) == len(rows) > 1:
        verdict = verdicts.of_several("On average" if len(domains) > 1 else f"On {domains[0]}", scores, "")
    elif all(_domains([report]) == domains for report in reports.values()):
        verdict = ""
    return Table(
        "Runs side by side",
        "Method",
        _columns(domains),
        tuple(rows),
        MEASURE,
        verdict=verdict,
        notes=tuple(notes),
    )


def setting_of(training: Training) -> str:
    if training.weight is None:
        return " + ".join(step.text for step in training.recipe.steps)
    tried = ", ".join(f"{weight:g} gave {accuracy:.1%}" for weight, accuracy in training.tried)
    return f"strength {training.weight:,g} ({tried or 'as published'})"


def details(training: Training) -> dict[str, str]:
    """How one method was set, and what it did on the training domains."""
    return {
        "Method": method_of(training.method).title,
        "What it assumes": method_of(training.method).assumes,
        "Setting": setting_of(training),
        "Accuracy on the training domains": f"{fmean(training.validation):.1%}"
        if training.validation
        else "",
        "Domain read from its features": f"{fmean(training.domain_readouts):.0%}"
        if training.domain_readouts
        else "",
    }
