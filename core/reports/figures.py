"""A trained model's answers as grids, in the arguments with which a page or a report shows a chart."""

from typing import Any

import numpy as np

from ..charts import grids
from ..results import tallies
from ..results.report import Fold, Report, Training
from ..runs import finished_trials


def confusion(report: Report, fold: Fold, training: Training) -> dict[str, Any]:
    held_out = None if fold.held_out is None else report.domain_names.index(fold.held_out)
    matrix = tallies.confusion(finished_trials.tallies(training.trials), len(report.class_names), held_out)
    return grids.confusion(matrix, report.class_names)


def by_class(report: Report, fold: Fold, training: Training) -> dict[str, Any]:
    found = tallies.accuracy_by_class(finished_trials.tallies(training.trials))
    values = {
        (name, f"{site}{report.domain_unit}{' (left out)' * (site == fold.held_out)}"): found.get(
            (domain, label), np.nan
        )
        for label, name in enumerate(report.class_names)
        for domain, site in enumerate(report.domain_names)
    }
    return grids.by_class_and_site(values, ".0%", "Accuracy by site and class", top=1)
