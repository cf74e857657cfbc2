"""How long a trial takes: a reference machine's time, scaled by how this machine has compared so far."""

from collections.abc import Mapping

from .trial import Trial

# Seconds to train on one 28-pixel image once, augmentation included, on two 2.6 GHz cores.
REFERENCE_SECONDS = {"mlp": 7e-6, "cnn": 6e-5, "wide-cnn": 1.4e-4, "lenet": 2e-4}
START_UP_SECONDS = 4

# For each kind of work, the time it took here over the reference time.
Speeds = Mapping[str, float]


def kind_of_work(trial: Trial) -> str:
    return trial.plan.network


def reference_seconds(trial: Trial, images: int) -> float:
    plan = trial.plan
    images = round(images * (1 - plan.validation_share))
    return REFERENCE_SECONDS[plan.network] * (plan.side / 28) ** 2 * images * plan.epochs_for(images)
