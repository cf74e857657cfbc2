"""What each effort trains: a domain classifier to select with, and the final model."""

from dataclasses import dataclass

from ..data.images import Dataset
from ..errors import LabError
from ..training.plan import Plan
from .spec import Effort, RunSpec

SELECTION_SEEDS = 5
TRAINING_SEEDS: dict[Effort, int] = {"quick": 3, "standard": 3, "paper": 10}

DESCRIPTIONS: dict[Effort, str] = {
    "quick": "Small networks and short schedules, to watch in class.",
    "standard": "Larger networks, trained longer, for figures that you will quote.",
    "paper": "The authors’ networks and schedules.",
}


@dataclass(frozen=True)
class Plans:
    selection: Plan
    training: Plan


def plans_for(spec: RunSpec, dataset: Dataset) -> Plans:
    if spec.model not in ("auto", "scratch"):
        raise LabError(f"There is no model called “{spec.model}”. Choose auto or scratch.")
    return _from_scratch(spec.effort, dataset.side)


def _from_scratch(effort: Effort, side: int) -> Plans:
    # As in the authors' protocol, a constant rate and a mean over epochs: near chance, one epoch is noise.
    probe = Plan(
        network="mlp",
        side=side,
        epochs=8,
        scored_epochs=6,
        min_steps=160,
        batch_size=128,
        learning_rate=0.004,
        schedule="constant",
        validation_share=0.2,
    )
    final = Plan(
        network="cnn",
        side=side,
        epochs=32,
        min_steps=300,
        batch_size=128,
        learning_rate=0.01,
        weight_decay=0.05,
        label_smoothing=0.1,
        validation_share=0.1,
    )
    if effort == "quick":
        return Plans(probe, final)
    if effort == "standard":
        longer = final.but(network="wide-cnn", epochs=100, min_steps=1000, weight_decay=0.2)
        return Plans(probe.but(network="cnn", scored_epochs=4), longer)
    authors = probe.but(network="lenet", learning_rate=1e-3, min_steps=0)
    return Plans(
        authors.but(epochs=50, scored_epochs=10, batch_size=100),
        authors.but(epochs=200, checkpoint="best", validation_share=0.1),
    )
