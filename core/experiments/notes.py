"""What a reader should know about how a run's figures were made."""

from collections.abc import Iterator

import numpy as np

from ..training.plan import Plan
from ..words import counted, listing
from .setting import Setting

FEW_GROUPS = 5


def of_run(setting: Setting) -> tuple[str, ...]:
    plans, spec = setting.plans, setting.spec
    used = [("select by the paper’s rule", plans.selection)] * spec.selects + [
        ("train", plans.training)
    ] * bool(spec.methods)
    return (*_model(setting, used), *_sampling(setting, used), *_few_groups(setting))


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


def _few_groups(setting: Setting) -> Iterator[str]:
    dataset = setting.dataset
    if dataset.imported and dataset.imported.has_groups:
        names = setting.domains(setting.spec.hold_out)
        fewest = min(len(np.unique(dataset.training_images([name]).groups)) for name in names)
        if fewest < FEW_GROUPS:
            yield (
                f"One domain has only {counted(fewest, 'group')}, and a group is never split, so the "
                "validation images are a poor sample. Do not trust the domain accuracies."
            )
