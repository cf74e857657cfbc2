"""How long work takes: a reference machine's time, scaled by how this machine has compared so far."""

from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

from ..training.plan import WHOLE_BATCH, Plan
from ..training.pretrained import ALEXNET, KNOWN

# The reference machine has two server cores with bfloat16. It takes these seconds to train on one 28-pixel
# image once, augmentation included.
SCRATCH_SECONDS = {
    "mlp": 3e-6,
    "cnn": 6e-5,
    "wide-cnn": 1.4e-4,
    "pooled-cnn": 1e-4,
    "lenet": 1.5e-4,
    "wide-mlp": 5e-5,
}
# A backbone takes these seconds to look at one 224-pixel image, and LEARNING times as long to learn from it.
LOOK_SECONDS = {KNOWN["resnet18"].source: 0.012, ALEXNET: 0.006}
USUAL_LOOK_SECONDS, LEARNING = 0.042, 3.5
# One step of a head on frozen features takes this long.
HEAD_STEP_SECONDS = 5e-4
# A batch that holds all the images takes this long for each image and each unit of the network's width.
WHOLE_BATCH_SECONDS = 2e-8
# A method other than plain training takes about this many times as long.
METHODS_COST = 1.5
START_UP_SECONDS = 4

# A speed is the time that a kind of work took on this machine, over its reference time.
Speeds = Mapping[str, float]


class Work(NamedTuple):
    kind: str
    reference_seconds: float

    def seconds(self, speeds: Speeds) -> float:
        """Work that has never been timed here is taken to go like the rest."""
        return self.reference_seconds * (speeds.get(self.kind) or median(speeds.values() or [1]))


def of_features(plan: Plan, images: int) -> Work:
    source = plan.backbone.source if plan.backbone else ""
    share = plan.backbone.stages / 4 if plan.backbone and plan.backbone.stages else 1
    return Work(
        source, share * LOOK_SECONDS.get(source, USUAL_LOOK_SECONDS) * (plan.side / 224) ** 2 * images
    )


def of_training(plan: Plan, images: int) -> Work:
    images = round(images * (1 - plan.validation_share))
    seen = images * plan.epochs_for(images)
    # A method may look at more images, or more often. Its own speed is learnt once it has run here.
    if plan.objective and plan.batch_size < WHOLE_BATCH:
        plain = of_training(plan.but(objective=None, validation_share=0), images)
        return Work(f"{plain.kind} by {plan.objective.name}", METHODS_COST * plain.reference_seconds)
    if plan.is_frozen:
        return Work("head", HEAD_STEP_SECONDS * seen / min(plan.batch_size, images))
    if plan.is_fine_tuned:
        looking = of_features(plan, seen)
        return Work(f"fine-tuning {looking.kind}", LEARNING * looking.reference_seconds)
    if plan.batch_size >= WHOLE_BATCH:
        return Work("whole batch", WHOLE_BATCH_SECONDS * plan.hidden * seen)
    return Work(plan.network, SCRATCH_SECONDS[plan.network] * (plan.side / 28) ** 2 * seen)
