"""What the tested rule trains: the members of the ensemble, and the short training that tries recipes out."""

from ..data.images import Dataset
from ..training import pretrained
from ..training.plan import Plan, Plans
from .efforts import plans_for
from .spec import RunSpec

# Up to this side an image is mostly a centred shape, such as a digit, in which it matters where things are.
# A pretrained model has little to see in it.
TINY_SIDE = 32
# A frozen model looks at this side. DINOv2 looks more closely at images of the second side or more.
FROZEN_SIDE, DETAILED_SIDE = 112, 128
# A short training of a backbone, and the paper's probes, take at most this many images of each domain.
BACKBONE_TRIED_IMAGES, PROBED_IMAGES = 150, 400
# A fine-tuned backbone is tried at no more than this side, since its cost grows as the square of that.
FINE_TUNING_SIDE = 64
# The paper's probes decide nothing here, so on larger images they look at thumbnails of this side.
THUMBNAIL_SIDE = 16
# Early layers have learnt edges and textures, which carry over to images that are no photographs. Late ones
# have learnt what things are.
EARLY_LAYERS = pretrained.find("resnet18").but(stages=3)
LATE_LAYERS = pretrained.find("dinov2-small").but(with_patches=True)


def plans_to_test(spec: RunSpec, dataset: Dataset, device: str) -> Plans:
    is_free = spec.model in ("auto", "scratch") and not spec.tuning and spec.effort != "paper"
    usual = plans_for(spec.but(model="scratch") if is_free else spec, dataset, device)
    probe, final, frozen = usual.selection, usual.training, list[Plan]()
    if is_free and dataset.side > TINY_SIDE:
        final = _small(spec, dataset.side)
        images = min(probe.images_per_domain or PROBED_IMAGES, PROBED_IMAGES)
        probe = probe.but(side=spec.size or THUMBNAIL_SIDE, min_steps=60, images_per_domain=images)
        if spec.model == "auto":
            large = plans_for(spec.but(model="dinov2-small", tuning="frozen"), dataset, device).training
            sides = (FROZEN_SIDE, large.side if dataset.side >= DETAILED_SIDE else FROZEN_SIDE)
            frozen = [
                Plan(
                    network="discriminant",
                    backbone=backbone,
                    side=spec.size or side,
                    images_per_domain=large.images_per_domain,
                )
                for backbone, side in zip((EARLY_LAYERS, LATE_LAYERS), sides, strict=True)
            ]
            final = final.but(test_images=large.test_images)
    final = final.but(is_balanced=True)
    return Plans(probe, final, _shortened(spec, final), tuple(frozen))


def _small(spec: RunSpec, side: int) -> Plan:
    plan = Plan(
        network="pooled-cnn",
        hidden=64,
        side=min(side, 32),
        epochs=8,
        min_steps=500,
        max_images_seen=30_000,
        images_per_domain=1000,
        batch_size=24,
        learning_rate=0.006,
        weight_decay=0.1,
        label_smoothing=0.1,
        validation_share=0.05,
        scored_views=8,
    )
    if spec.effort != "quick":
        longer = {"epochs": 30, "min_steps": 1500, "max_images_seen": 200_000, "images_per_domain": None}
        plan = plan.but(hidden=128, side=min(side, 48), **longer)
    return plan.but(
        side=spec.size or plan.side, images_per_domain=spec.images_per_domain or plan.images_per_domain
    )


def _shortened(spec: RunSpec, final: Plan) -> Plan:
    if final.backbone:
        final = final.but(
            images_per_domain=min(final.images_per_domain or BACKBONE_TRIED_IMAGES, BACKBONE_TRIED_IMAGES)
        )
    if final.is_frozen:
        # Features are the whole cost, so a trial makes do with smaller images.
        return final.but(side=min(final.side, FROZEN_SIDE), views=1)
    steps = 60 if final.backbone else 200
    return final.but(
        side=min(final.side, FINE_TUNING_SIDE) if final.backbone else final.side,
        epochs=1,
        min_steps=steps if spec.effort == "quick" else 2 * steps,
        max_images_seen=None,
        batch_size=min(final.batch_size, 24 if final.backbone else 32),
        schedule="one-cycle",
        checkpoint="last",
        scored_epochs=1,
        scored_views=min(final.scored_views, 2),
    )
