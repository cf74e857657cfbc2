"""What a reader should know about how a run's figures were made."""

from collections.abc import Iterator

import numpy as np

from ..training.plan import Plan
from ..words import counted, listing
from .methods import METHODS
from .setting import Setting

FEW_GROUPS = 5


def of_run(setting: Setting) -> tuple[str, ...]:
    plans, spec = setting.plans, setting.spec
    used = [("select by the paper’s rule", plans.selection)] * spec.selects + [
        ("train", plans.training)
    ] * bool(spec.methods)
    return (*_model(setting, used), *_sampling(setting, used), *_few_groups(setting), *_methods(setting))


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


def _methods(setting: Setting) -> Iterator[str]:
    methods, plan = [METHODS[name] for name in setting.spec.methods], setting.plans.training
    if tuned := [method.title for method in methods if method.weights]:
        yield (
            f"The strength of {listing(tuned)} is chosen by short trainings, on images set aside from the "
            "training domains."
        )
    if published := [method.published for method in methods if method.published]:
        sampled = published[0].plan(plan, setting.spec.effort).images_per_domain
        yield (
            "The published settings were tuned on Colored MNIST’s test domain, which a real user never has. "
            + (
                "Here only their penalty is used."
                if plan.backbone
                else "They bring their own network and schedule."
            )
            + (f" At this effort they see at most {sampled:,} images of each domain." if sampled else "")
        )
    if plan.network == "frozen" and any(method.objective for method in methods):
        yield (
            "A frozen model learns only its last layer, so an adversary can act on that layer’s outputs "
            "alone, and mixup blends features. Fine-tune to see these methods in full."
        )
    if setting.spec.authors_ranges and methods:
        yield "As in the authors’ code, final models train with contrast and saturation in 0 to 2."
