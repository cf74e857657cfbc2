"""How far a run has come, and what it is doing."""

from collections.abc import Hashable, Mapping

from ..experiments.schedule import Schedule
from ..trials.cost import Speeds
from ..trials.trial import Results, Trial, Underway
from .report import Progress


def measure(
    schedule: Schedule, results: Results, underway: Mapping[Trial, Underway], speeds: Speeds
) -> Progress:
    total = left = seconds_left = 0.0
    activity = ""
    counted: set[Hashable] = set()
    for fold in schedule.folds:
        for trial, doing in (entry for stage in fold.stages(results) for entry in stage.items()):
            share_left = 0 if trial in results else 1 - underway.get(trial, Underway()).share_done
            if trial in underway and not activity:
                activity = _activity(trial, doing, results, underway)
                if fold.held_out and len(schedule.folds) > 1:
                    activity += f", {schedule.context.dataset.domain_title(fold.held_out)} left out"
            for key, work in trial.work(schedule.context.sizes):
                if key not in counted:
                    counted.add(key)
                    total += work.reference_seconds
                    left += work.reference_seconds * share_left
                    seconds_left += work.seconds(speeds) * share_left
    return Progress(activity=activity, share_done=1 - left / total if total else 0, seconds_left=seconds_left)


def _activity(trial: Trial, doing: str, results: Results, underway: Mapping[Trial, Underway]) -> str:
    if not underway[trial].share_done:
        loaded = {backbone.source for one in results for backbone in one.backbones}
        if new := next((one for one in trial.backbones if one.source not in loaded), None):
            return f"Loading the {new.title}"
    others = sum(one.stack_key == trial.stack_key for one in underway) - 1
    return f"{doing}, with {others} more at once" if others else doing
