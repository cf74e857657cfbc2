"""What a reader should know about how a run's figures were made."""

from collections.abc import Iterator

from ..training.plan import Plan
from ..words import listing
from .setting import Setting


def of_run(setting: Setting) -> tuple[str, ...]:
    plans, spec = setting.plans, setting.spec
    used = [("select", plans.selection)] * spec.selects + [("train", plans.training)] * bool(spec.methods)
    return (*_model(setting, used), *_sampling(setting, used))


def _model(setting: Setting, used: list[tuple[str, Plan]]) -> Iterator[str]:
    if backbone := used[0][1].backbone:
        uses = listing(f"{plan.network} at {plan.side} pixels to {purpose}" for purpose, plan in used)
        yield f"The model is the pretrained {backbone.title}, {uses}."
    elif (side := used[0][1].side) < setting.dataset.side:
        yield f"The model is a small network trained from scratch, on images reduced to {side} pixels."


def _sampling(setting: Setting, used: list[tuple[str, Plan]]) -> Iterator[str]:
    largest = max(
        size for name, size in setting.sizes.items() if name in setting.domains(setting.spec.hold_out)
    )
    limits = [(plan.images_per_domain, largest, purpose) for purpose, plan in used]
    if setting.spec.methods and setting.held_outs != (None,):
        tested = max(size for name, size in setting.test_sizes.items() if name in setting.held_outs)
        limits.append((setting.plans.training.test_images, tested, "test"))
    if samples := [f"{limit:,} to {purpose}" for limit, size, purpose in limits if limit and limit < size]:
        yield f"To save time, it takes a random sample of each domain’s images: at most {listing(samples)}."
