"""What each effort trains: a domain classifier to select with, and the final model."""

from ..data.images import Dataset
from ..errors import LabError
from ..training import pretrained
from ..training.plan import Plan, Plans
from ..training.pretrained import Pretrained
from .spec import Effort, RunSpec

SELECTION_SEEDS = 5
TRAINING_SEEDS: dict[Effort, int] = {"quick": 3, "standard": 3, "paper": 10}
# A rule that tests has spent a quick run's time on its tests, and only the first training's model is kept.
TESTED_SEEDS: dict[Effort, int] = TRAINING_SEEDS | {"quick": 1}
# Up to this side, images are trained on from scratch: a pretrained backbone has little to see in them.
SMALL_SIDE = 64

DESCRIPTIONS: dict[Effort, str] = {
    "quick": "Small networks and short schedules, to watch in class.",
    "standard": "Larger networks, trained longer, for figures that you will quote.",
    "paper": "The authors’ networks and schedules.",
}


def plans_for(spec: RunSpec, dataset: Dataset, device: str) -> Plans:
    if spec.model == "scratch" or (spec.model == "auto" and dataset.side <= SMALL_SIDE and not spec.tuning):
        plans = _from_scratch(spec, dataset.side)
    else:
        plans = _on_backbone(spec, device)
    selection, training = plans.selection, plans.training
    if spec.size:
        selection, training = selection.but(side=spec.size), training.but(side=spec.size)
    if count := spec.images_per_domain:
        selection, training = selection.but(images_per_domain=count), training.but(images_per_domain=count)
    return Plans(selection, training)


def _from_scratch(spec: RunSpec, side: int) -> Plans:
    if spec.tuning:
        raise LabError("Only a pretrained model can be frozen or fine-tuned, and “scratch” is none.")
    side = min(side, 32 if spec.effort == "quick" else SMALL_SIDE)
    # As in the authors' protocol, the rate is constant and epochs are averaged, since near chance one is
    # noise.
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
    if spec.effort == "quick":
        return Plans(
            probe.but(images_per_domain=2000), final.but(images_per_domain=25_000, max_images_seen=160_000)
        )
    if spec.effort == "standard":
        longer = final.but(
            network="wide-cnn", epochs=100, min_steps=1000, weight_decay=0.2, max_images_seen=500_000
        )
        return Plans(probe.but(network="cnn", scored_epochs=4, images_per_domain=5000), longer)
    authors = probe.but(network="lenet", learning_rate=1e-3, min_steps=0)
    # Images below 16 pixels are too small for the two rounds of pooling in the authors' CNN.
    if (spec.size or side) < 16:
        authors = authors.but(network="wide-mlp", learning_rate=1e-2)
        return Plans(
            authors.but(epochs=50, scored_epochs=10),
            authors.but(epochs=100, checkpoint="best", validation_share=0.1),
        )
    return Plans(
        authors.but(epochs=50, scored_epochs=10, batch_size=100),
        authors.but(epochs=200, checkpoint="best", validation_share=0.1),
    )


def _on_backbone(spec: RunSpec, device: str) -> Plans:
    usual = "alexnet" if spec.effort == "paper" else "dinov2-small"
    backbone = pretrained.find(usual if spec.model == "auto" else spec.model)
    can_afford_it = spec.effort == "paper" or (spec.effort == "standard" and device == "cuda")
    frozen = _frozen(spec.effort, backbone)
    if (spec.tuning or ("fine-tuned" if can_afford_it else "frozen")) == "frozen":
        return frozen
    if spec.effort == "paper":
        return _as_the_authors_fine_tune(backbone)
    final = frozen.training.but(
        network="fine-tuned", views=1, batch_size=32, learning_rate=0.003, min_steps=100
    )
    # Selecting by fine-tuning would take fifty times as long as the one fine-tuning that follows it.
    return Plans(
        frozen.selection, final.but(epochs=5, side=112) if spec.effort == "quick" else final.but(epochs=15)
    )


def _frozen(effort: Effort, backbone: Pretrained) -> Plans:
    final = Plan(
        network="frozen",
        backbone=backbone,
        side=224,
        epochs=10,
        min_steps=160,
        batch_size=128,
        learning_rate=0.001,
        weight_decay=0.05,
        label_smoothing=0.1,
        validation_share=0.1,
    )
    probe = final.but(min_steps=60, learning_rate=0.003, validation_share=0.2)
    if effort == "quick":
        return Plans(
            probe.but(side=112, images_per_domain=150),
            final.but(side=168, images_per_domain=400, test_images=400),
        )
    if effort == "standard":
        return Plans(probe.but(side=112, images_per_domain=300), final.but(images_per_domain=5000))
    return Plans(probe.but(views=4), final.but(views=4))


def _as_the_authors_fine_tune(backbone: Pretrained) -> Plans:
    probe = Plan(
        network="fine-tuned",
        backbone=backbone,
        side=227 if backbone.source == pretrained.ALEXNET else 224,
        epochs=50,
        scored_epochs=10,
        batch_size=128,
        optimiser="nesterov",
        learning_rate=1e-3,
        weight_decay=5e-4,
        schedule="step",
        validation_share=0.2,
    )
    return Plans(probe, probe.but(epochs=200, checkpoint="best", validation_share=0.1))
