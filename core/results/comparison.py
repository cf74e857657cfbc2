"""Methods by held-out domain, as a table: for one run, or for several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from ..experiments.methods import method_of
from ..scores import Score
from ..tables import MEASURED, Cell, Row, Table
from . import verdicts
from .balanced import Balanced
from .report import Report, Training

AVERAGE, WORST = "Average", "Worst site"
NO_DOMAIN = "Pictures set aside"
DIVERGED = "diverged"
DIFFERENT_DATA = "These runs are on different data, so none is named as the best."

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


def plain_cell(training: Training | None) -> Cell:
    """The plain accuracy is what the paper reports, and all that a report of version 1 holds."""
    if training is None:
        return Cell()
    return Cell(remark=DIVERGED) if training.diverged else cell(training.score)


def plain_average(trainings: ByDomain, domains: Sequence[str]) -> Score | None:
    """There is no average unless the method has a figure for each of `domains`."""
    same = [one for domain in domains if (one := trainings.get(domain)) and one.is_done and one.score]
    if len(same) < len(domains):
        return None
    return Score.of([fmean(seed) for seed in zip(*(one.accuracies for one in same), strict=True)])


def _balanced_cell(figure: Balanced | None) -> Cell:
    return (
        Cell(figure.score.mean, figure.score.standard_error, interval=figure.interval) if figure else Cell()
    )


def _balanced_average(trainings: ByDomain, domains: Sequence[str]) -> Balanced | None:
    has_all = all(domain in trainings for domain in domains)
    return verdicts.average([trainings[domain] for domain in domains]) if has_all else None


def _domains_cell(training: Training | None, is_balanced: bool) -> Cell:
    if training is None or training.diverged:
        return plain_cell(training)
    found = _balanced_cell(training.balanced) if is_balanced else plain_cell(training)
    if training.is_done or found.value is None:
        return found
    return replace(found, remark=f"{len(training.accuracies)} of {training.seeds} seeds")


def _is_finished(report: Report) -> bool:
    return all(fold.trainings and all(one.is_done for one in fold.trainings) for fold in report.folds)


def _origin(report: Report) -> str:
    marks = {"imported": report.is_imported, "unfinished": not _is_finished(report)}
    return ", ".join(mark for mark, applies in marks.items() if applies) or MEASURED


def _row(
    title: str, method: str, report: Report, trainings: ByDomain, domains: Sequence[str], is_balanced: bool
) -> Row:
    cells = [_domains_cell(trainings.get(domain), is_balanced) for domain in domains]
    if len(domains) > 1:
        mean = (
            _balanced_cell(_balanced_average(trainings, domains))
            if is_balanced
            else cell(plain_average(trainings, domains))
        )
        worst, name = min(zip(cells, domains, strict=True), key=lambda pair: pair[0].value or 0)
        cells += [mean, Cell() if mean == Cell() else replace(worst, remark=name)]
    return Row(title, tuple(cells), method=method, origin=_origin(report))


def _domains(reports: Sequence[Report]) -> list[str]:
    return list(
        dict.fromkeys(fold.held_out_title or NO_DOMAIN for report in reports for fold in report.folds)
    )


def _table(
    title: str, reports: Sequence[Report], rows: Sequence[Row], verdict: str, notes: Sequence[str]
) -> Table:
    domains, is_balanced = _domains(reports), all(report.is_balanced for report in reports)
    noun = "Balanced accuracy" if is_balanced else "Accuracy"
    where = "pictures set aside from the training sites" if domains == [NO_DOMAIN] else "the left-out site"
    found = {
        (fold.held_out_title or NO_DOMAIN, one.balanced.guessing)
        for report in reports
        for fold in report.folds
        for one in fold.trainings
        if one.balanced and is_balanced
    }
    # Runs on different data may give one domain's name to different numbers of classes.
    levels = {name: level for name, level in found if sum(name == other for other, _ in found) == 1}
    guessing: list[float | None] = [*map(levels.get, domains)]
    if len(domains) > 1:
        guessing += [fmean(map(levels.__getitem__, domains)) if len(levels) == len(domains) else None, None]
    columns = (*domains, *((AVERAGE, WORST) if len(domains) > 1 else ()))
    return Table(
        title,
        "Method",
        columns,
        tuple(rows),
        f"{noun} on {where}",
        verdict=verdict,
        notes=tuple(notes),
        guessing=tuple(guessing) if found else (),
    )


def of_run(title: str, report: Report) -> Table:
    domains = _domains([report])
    rows = [
        _row(method_of(name).title, name, report, trainings, domains, report.is_balanced)
        for name, trainings in by_method(report).items()
    ]
    return _table(title, [report], rows, report.verdict, report.notes)


def side_by_side(reports: Mapping[str, Report], notes: Sequence[str], *, is_same_data: bool) -> Table:
    """`reports` are by a short name for each run."""
    every = [*reports.values()]
    domains, is_balanced, rows, figures = _domains(every), all(one.is_balanced for one in every), [], {}
    for run, report in reports.items():
        for name, trainings in by_method(report).items():
            rows.append(_row(f"{run}: {method_of(name).title}", "", report, trainings, domains, is_balanced))
            if figure := _balanced_average(trainings, domains):
                figures[f"{method_of(name).subject} in {run}"] = figure
    verdict = ""
    if not is_same_data:
        verdict = DIFFERENT_DATA
    elif not all(map(_is_finished, every)):
        verdict = "One of these runs is unfinished, so none is named as the best."
    elif len(figures) == len(rows) > 1:
        where = "On average" if len(domains) > 1 else f"On {domains[0]}"
        verdict = verdicts.of_several(where, figures, {subject: subject for subject in figures})
    elif any(_domains([report]) != domains for report in every):
        verdict = "These runs leave out different sites, so they have no average in common."
    elif not is_balanced:
        verdict = "An earlier release made one of these runs, and kept too little to tell luck from a lead."
    return _table("Runs side by side", every, rows, verdict, notes)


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
        "Model": f"{training.model_title[:1].upper()}{training.model_title[1:]}",
        "On the training sites": _on_training_domains(training),
        "Site recognised": f"{fmean(training.domain_readouts):.0%}" if training.domain_readouts else "",
    }


def members(trainings: Sequence[Training]) -> list[dict[str, str]]:
    """A row for each member of the ensembles, with a column for each method."""
    rows: dict[str, dict[str, str]] = {}
    for training in trainings:
        for one in training.members:
            row = rows.setdefault(
                one.title, {"Each model by itself": f"{one.title[:1].upper()}{one.title[1:]}"}
            )
            row[method_of(training.method).title] = f"{one.accuracy:.1%}"
    return [*rows.values()]


def model_sentence(training: Training) -> str:
    if not training.model_reason:
        return ""
    subject = method_of(training.method).subject
    alone = [f"Here the {one.title} scores {one.accuracy:.1%} by itself." for one in training.members[:1]]
    return " ".join(
        [f"With {subject}, the model is the {training.model_title}.", training.model_reason, *alone]
    )


def _on_training_domains(training: Training) -> str:
    if ends := [
        end[0] for curve in training.curves[: len(training.validation)] if (end := curve[-1].balanced)
    ]:
        return f"{fmean(ends):.1%} balanced"
    return f"{fmean(training.validation):.1%}" if training.validation else ""
