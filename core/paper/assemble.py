"""Puts what our runs have measured so far beside the published figures."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean

from ..augment.recipe import Recipe, parse_candidates
from ..experiments.methods import method_of
from ..experiments.spec import Effort
from ..results import comparison
from ..results.comparison import cell
from ..results.report import Report
from ..scores import Score
from ..selection import paper
from ..selection.rules import rule_of
from ..tables import Cell, Table
from ..words import listing
from .exhibits import COLORED_TITLE, PACS_TITLE, Exhibit, Reproduction
from .published import CREDIT, published

# Each data set has a report for each of the exhibit's specs. None stands for a run that has not begun.
Reports = Mapping[str, Sequence[Report | None]]

BASELINES = {"erm": "No augmentation (ERM)", "label_features_only": "Label’s features only"}
REPEATS: dict[Effort, int] = {"quick": 50, "standard": 500, "paper": 50}
REPEAT_RANGE = (2, 5000)


def table(exhibit: Exhibit, how: Reproduction, reports: Reports) -> Table:
    if exhibit.kind == "simulation":
        return _simulation(exhibit, how)
    theirs = published(exhibit.name)
    title: Callable[[str], str]
    if exhibit.kind == "accuracy":
        corner, measure, title = "Method", "Accuracy", partial(_method_title, how.rule)
        ours, verdict = _accuracies(exhibit, how, reports)
    else:
        corner, measure = "Augmentation", "Domain accuracy (lower hides the domain better)"
        title = _recipe_title
        ours, verdict = _domain_accuracies(exhibit, reports)
    notes = [
        f"Ours are at {how.effort} effort, with seed {how.seed}. {CREDIT} {theirs.note}",
        *_notes(exhibit, reports),
    ]
    rows = tuple(theirs.beside(ours, title))
    return Table(exhibit.title, corner, theirs.columns, rows, measure, verdict=verdict, notes=tuple(notes))


def _method_title(rule: str, key: str) -> str:
    """Two rules share these tables, so the row of the run's own rule says which one that is."""
    titles = {"erm": BASELINES["erm"], "sda": f"SDA by {rule_of(rule).subject.lower()}"}
    return titles.get(key) or method_of(key).title


def _recipe_title(key: str) -> str:
    return Recipe.parse(key).title


def _notes(exhibit: Exhibit, reports: Reports) -> list[str]:
    sources: dict[str, dict[str, None]] = {}
    for data, some in reports.items():
        for note in (note for report in some if report for note in report.notes):
            sources.setdefault(note, {})[data] = None
    notes = [
        note if len(data) == len(exhibit.data) else f"{listing(data)}: {note}"
        for note, data in sources.items()
    ]
    if PACS_TITLE in exhibit.data and PACS_TITLE not in reports:
        notes.append("There is no copy of PACS, so nothing was measured on it.")
    return notes


def _accuracies(exhibit: Exhibit, how: Reproduction, reports: Reports) -> tuple[dict[str, list[Cell]], str]:
    ours: dict[str, list[Cell]] = {method: [] for method in exhibit.methods_in(how)}
    width, verdicts = len(published(exhibit.name).columns), []
    for data in exhibit.data:
        (report,) = reports.get(data, [None])
        domains = [fold.held_out_title for fold in report.folds] if report else []
        for method, cells in ours.items():
            trainings = comparison.by_method(report).get(method, {}) if report else {}
            by_domain = [comparison.plain_cell(trainings.get(domain)) for domain in domains]
            mean = cell(comparison.plain_average(trainings, domains)) if trainings else Cell()
            if len(exhibit.data) > 1:
                cells.append(mean)
            elif not trainings:
                cells += [Cell()] * width
            elif data == COLORED_TITLE:
                seen = trainings[domains[0]].validation
                cells += [cell(Score.of(seen) if seen else None), *by_domain]
            else:
                cells += [*by_domain, mean]
        if report and report.verdict:
            verdicts.append(f"{data}: {report.verdict}" if len(exhibit.data) > 1 else report.verdict)
    return ours, "\n\n".join(verdicts)


def _domain_accuracies(exhibit: Exhibit, reports: Reports) -> tuple[dict[str, list[Cell]], str]:
    recipes = (Recipe(), *parse_candidates(exhibit.candidates))
    ours: dict[str, list[Cell]] = {recipe.text: [] for recipe in recipes}
    verdicts = []
    for data in exhibit.data:
        scores = _over_held_outs(reports.get(data, [None]))
        selected = paper.select({recipe: scores[recipe] for recipe in recipes[1:]}) if scores else []
        for recipe in recipes:
            one = cell(scores.get(recipe))
            ours[recipe.text].append(Cell(one.value, one.error, "selected" if recipe in selected else ""))
        if selected:
            titles = listing(f"“{recipe.title}”" for recipe in selected)
            verdicts.append(f"On {data}, the paper’s rule selects {titles}.")
    return ours, " ".join(verdicts)


def _over_held_outs(reports: Sequence[Report | None]) -> dict[Recipe, Score]:
    """Each seed's mean over the held-out domains. It is empty until all of them are in."""
    selections = [one for report in reports if report and (one := report.folds[0].selection) and one.verdict]
    if len(selections) < len(reports):
        return {}
    return {
        same[0].recipe: Score.of(
            [fmean(seed) for seed in zip(*(one.accuracies for one in same), strict=True)]
        )
        for same in zip(*(selection.candidates for selection in selections), strict=True)
    }


def _simulation(exhibit: Exhibit, how: Reproduction) -> Table:
    # The simulator is slow to import, and only the figure needs it.
    from ..causal.files import presets
    from ..causal.findings import about_grid
    from ..causal.scm import Settings
    from ..causal.simulation import Simulation

    theirs, repeats = published(exhibit.name), how.seeds or REPEATS[how.effort]
    simulation = Simulation(presets()["figure-4"], Settings.checked(seed=how.seed, repeats=repeats))
    baselines = simulation.baselines()
    ours = {
        key: [
            Cell(*(baselines.get(key) or simulation.grid[int(column), int(key)]).test)
            for column in theirs.columns
        ]
        for key in theirs.values
    }
    return Table(
        exhibit.title,
        "Label dimensions damaged, by domain dimensions augmented",
        theirs.columns,
        tuple(theirs.beside(ours, lambda key: BASELINES.get(key) or f"{key} damaged")),
        "Test error (MSE)",
        is_share=False,
        verdict=about_grid(simulation, max(int(key) for key in ours if key.isdecimal())),
        notes=(
            "h_d stands for the features that the domain causes. The Simulator draws further curves.",
            f"Ours are means of {repeats} repeats, with seed {how.seed}. {CREDIT} {theirs.note}",
        ),
    )
