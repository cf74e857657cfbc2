"""Finds a run's trained models."""

from typing import NamedTuple

from ..errors import LabError
from .store import Run


class Trained(NamedTuple):
    key: str
    held_out: str | None
    # The model that labelled a new site belongs to no method.
    method: str | None


def of(run: Run) -> list[Trained]:
    if not (report := run.report):
        return []
    if report.new_site and report.new_site.model:
        return [Trained(report.new_site.model, run.spec.hold_out, None)]
    return [
        Trained(one.model, fold.held_out, one.method)
        for fold in report.folds
        for one in fold.trainings
        if one.model
    ]


def key_of(run: Run, method: str | None, hold_out: str | None) -> str:
    """Without a `method`, it is the last method's."""
    models = [one for one in of(run) if hold_out in (None, one.held_out) and method in (None, one.method)]
    if not models:
        raise LabError(f"Run {run.id} has no such trained model. `sda-lab compare` and `label` train some.")
    if len({one.held_out for one in models}) > 1:
        raise LabError(f"Run {run.id} has a model for each left-out site. Choose one with --hold-out.")
    return models[-1].key
