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

NO_DOMAIN = "Pictures set aside"
DIVERGED = "diverged"

# This holds one method's trainings, by the title of the held-out domain.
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


def of_run(title: str, report: Report) -> Table:
    return _table(title, {"": report}, report.verdict, report.notes)


def side_by_side(reports: Mapping[str, Report], notes: Sequence[str], *, is_same_data: bool) -> Table:
    """`reports` are by a short name for each run."""
    different = "These runs are on different data, so none is named as the best."
    return _table("Runs side by side", reports, _best_of(reports) if is_same_data else different, notes)


def _best_of(reports: Mapping[str, Report]) -> str:
    if not all(report.is_finished for report in reports.values()):
        return "One of these runs is unfinished, so none is named as the best."
    domains = _domains(*reports.values())
    if any(set(_domains(report)) != set(domains) for report in reports.values()):
        return "These runs leave out different sites, so they have no average in common."
    if not all(report.is_balanced for report in reports.values()):
        return "An earlier release made one of these runs, and kept too little to tell luck from a lead."
    figures = {
        f"{method_of(name).subject} in {run}": verdicts.average([*map(trainings.get, domains)])
        for run, report in reports.items()
        for name, trainings in by_method(report).items()
    }
    where = "On average" if domains[1:] else f"On {domains[0]}"
    return verdicts.of_several(where, figures) if len(figures) > 1 and all(figures.values()) else ""


def _domains(*reports: Report) -> list[str]:
    return [*dict.fromkeys(fold.held_out_title or NO_DOMAIN for report in reports for fold in report.folds)]


def _table(title: str, reports: Mapping[str, Report], verdict: str, notes: Sequence[str]) -> Table:
    """`reports` are by a short name for each run, which is empty if the run is shown alone."""
    domains, is_balanced = _domains(*reports.values()), all(one.is_balanced for one in reports.values())
    rows, levels = [], set[tuple[str, float]]()
    for run, report in reports.items():
        marks = {"imported": report.is_imported, "unfinished": not report.is_finished}
        origin = ", ".join(mark for mark, applies in marks.items() if applies) or MEASURED
        for name, trainings in by_method(report).items():
            row = Row(method_of(name).title, _cells(trainings, domains, is_balanced), origin=origin)
            rows.append(replace(row, title=f"{run}: {row.title}") if run else replace(row, method=name))
            levels |= {(domain, one.balanced.guessing) for domain, one in trainings.items() if one.balanced}
    where = "pictures set aside from the training sites" if domains == [NO_DOMAIN] else "the left-out site"
    return Table(
        title,
        "Method",
        (*domains, *(("Average", "Worst site") if domains[1:] else ())),
        tuple(rows),
        f"{'Balanced accuracy' if is_balanced else 'Accuracy'} on {where}",
        verdict=verdict,
        notes=tuple(notes),
        guessing=_guessing(levels, domains) if levels and is_balanced else (),
    )


def _cells(trainings: ByDomain, domains: Sequence[str], is_balanced: bool) -> tuple[Cell, ...]:
    """A cell for each domain and, if there are several, for their average and for the worst."""
    same = [trainings.get(domain) for domain in domains]
    cells = tuple(_cell(one, is_balanced) for one in same)
    if len(cells) == 1:
        return cells
    mean = _balanced_cell(verdicts.average(same)) if is_balanced else cell(plain_average(trainings, domains))
    worst, name = min(zip(cells, domains, strict=True), key=lambda pair: pair[0].value or 0)
    return (*cells, mean, Cell() if mean == Cell() else replace(worst, remark=name))


def _cell(training: Training | None, is_balanced: bool) -> Cell:
    if training is None or training.diverged:
        return plain_cell(training)
    found = _balanced_cell(training.balanced) if is_balanced else plain_cell(training)
    if training.is_done or found.value is None:
        return found
    return replace(found, remark=f"{len(training.accuracies)} of {training.seeds} repeats")


def _balanced_cell(figure: Balanced | None) -> Cell:
    return replace(cell(figure.score), interval=figure.interval) if figure else Cell()


def _guessing(levels: set[tuple[str, float]], domains: Sequence[str]) -> tuple[float | None, ...]:
    # Runs on different data may give one domain's name to different numbers of classes.
    agreed = {name: level for name, level in levels if sum(name == other for other, _ in levels) == 1}
    mean = fmean(agreed.values()) if len(agreed) == len(domains) else None
    return (*map(agreed.get, domains), *((mean, None) if domains[1:] else ()))


def setting_of(training: Training) -> str:
    if training.weight is None:
        return " + ".join(step.text for step in training.recipe.steps)
    tried = ", ".join(f"{weight:g} gave {accuracy:.1%}" for weight, accuracy in training.tried)
    return f"strength {training.weight:,g} ({tried or 'as published'})"


def details(training: Training) -> dict[str, str]:
    """How one method was set, and what it did on the training domains."""
    method, curves = method_of(training.method), training.curves[: len(training.validation)]
    seen = f"{fmean(training.validation):.1%}" if training.validation else ""
    if ends := [end[0] for curve in curves if (end := curve[-1].balanced)]:
        seen = f"{fmean(ends):.1%} balanced"
    return {
        "Method": method.title,
        "What it assumes": method.assumes,
        "Setting": setting_of(training),
        "Model": _capitalised(training.model_title),
        "On the training sites": seen,
        "Site recognised": f"{fmean(training.domain_readouts):.0%}" if training.domain_readouts else "",
    }


def members(trainings: Sequence[Training]) -> list[dict[str, str]]:
    """A row for each member of the ensembles, with a column for each method."""
    rows: dict[str, dict[str, str]] = {}
    for training in trainings:
        for one in training.members:
            row = rows.setdefault(one.title, {"Each model by itself": _capitalised(one.title)})
            row[method_of(training.method).title] = f"{one.accuracy:.1%}"
    return [*rows.values()]


def model_sentence(training: Training) -> str:
    if not training.model_reason:
        return ""
    which = f"With {method_of(training.method).subject}, the model is the {training.model_title}."
    alone = [f"Here the {one.title} scores {one.accuracy:.1%} by itself." for one in training.members[:1]]
    return " ".join([which, training.model_reason, *alone])


def _capitalised(title: str) -> str:
    """`str.capitalize` would also lower the capitals of a name such as DINOv2."""
    return title[:1].upper() + title[1:]
