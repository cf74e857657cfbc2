"""The learner for each kind of model."""

from collections.abc import Sequence

from ..data.images import Dataset
from .feeding import Predicts
from .frozen import Discriminant, Frozen
from .learner import Learner
from .network_trial import NetworkTrial
from .trial import Hooks

# A network that is not listed learns from pixels, whether it starts from scratch or is fine-tuned.
KINDS: dict[str, type[Learner]] = {"frozen": Frozen, "discriminant": Discriminant}


def learner_for(
    trial: NetworkTrial,
    dataset: Dataset,
    hooks: Hooks,
    predicts: Predicts = "label",
    spared: Sequence[int] = (),
) -> Learner:
    return KINDS.get(trial.plan.network, Learner)(trial, dataset, hooks, predicts, spared)
