"""What a reader should know about how a run's figures were made."""

from collections.abc import Iterator

import numpy as np

from ..data.inspection import inspect
from ..experiments.context import RunContext
from ..experiments.methods import METHODS, ON_PIXELS
from ..experiments.schedule import Schedule
from ..training.plan import Plan
from ..words import counted, listing

FEW_GROUPS = 5


def of_run(schedule: Schedule) -> tuple[str, ...]:
    context = schedule.context
    plans, used = context.plans, []
    if context.selects:
        used.append(("select by the paper’s rule", plans.selection))
    if context.methods or context.site:
        used += [(f"train the {plan.title}" if plans.frozen else "train", plan) for plan in plans.members]
    return (*_model(context, used), *_sampling(context, used), *_few_groups(context), *_methods(schedule))


def warnings_of(context: RunContext) -> Iterator[str]:
    """A run repeats the Data page's warnings, because they bear on every figure made from those images."""
    dataset = context.dataset
    if context.site:
        yield from (f"The new site’s pictures. {note}" for note in context.site.notes)
    if dataset.imported is None:
        return
    found = inspect(dataset)
    # One domain is enough for labelling a new site.
    yield from (one for one in found.warnings if not (context.site and one == found.lone_domain_warning))
    if found.skipped:
        yield f"{counted(len(found.skipped), 'file')} could not be used. The Data page says why."
    copies = [f"{len(rows):,} of “{name}”" for name in context.held_outs if (rows := context.copies(name))]
    if copies and context.methods:
        groups = ", and pictures of groups that were trained on," if dataset.shared_groups else ""
        yield f"Copies of training pictures{groups} are left out of every score: {listing(copies)}."
    if any(map(context.has_no_left_out_images, context.held_outs)):
        yield (
            "No training site could be left out for a test, because the others hold a copy or the group of "
            "each of its pictures."
        )


def _model(context: RunContext, used: list[tuple[str, Plan]]) -> Iterator[str]:
    if context.plans.frozen:
        members = listing(f"the {plan.title} at {plan.side} pixels" for plan in context.plans.members)
        yield f"The models that may vote are {members}. Only the first learns from pixels."
    elif backbone := used[-1][1].backbone:
        uses = listing(f"{plan.network} at {plan.side} pixels to {purpose}" for purpose, plan in used)
        yield f"The model is the pretrained {backbone.title}, {uses}."
    elif (side := used[-1][1].side) < context.dataset.side:
        yield f"The model is a small network trained from scratch, on pictures reduced to {side} pixels."


def _sampling(context: RunContext, used: list[tuple[str, Plan]]) -> Iterator[str]:
    largest = max(context.sizes.training[name] for name in context.domains(context.spec.hold_out))
    limits = [(plan.images_per_domain, largest, purpose) for purpose, plan in used]
    if context.spec.methods and context.held_outs != (None,):
        tested = max(size for name, size in context.sizes.test.items() if name in context.held_outs)
        limits.append((context.plans.training.test_images, tested, "test"))
    if samples := [f"{limit:,} to {purpose}" for limit, size, purpose in limits if limit and limit < size]:
        yield f"To save time, it takes a random sample of each site’s pictures: at most {listing(samples)}."


def _few_groups(context: RunContext) -> Iterator[str]:
    dataset = context.dataset
    if dataset.imported and dataset.imported.has_groups:
        names = context.domains(context.spec.hold_out)
        fewest = min(len(np.unique(dataset.training_images([name]).groups)) for name in names)
        if fewest < FEW_GROUPS:
            yield (
                f"One site has only {counted(fewest, 'group')}, and a group is never split, so the pictures "
                "set aside are a poor sample. Do not trust how often the site is recognised."
            )


def _methods(schedule: Schedule) -> Iterator[str]:
    context = schedule.context
    methods = context.methods.values()
    if tuned := [method.title for method in methods if method.weights]:
        yield (
            f"The strength of {listing(tuned)} is chosen by short trainings, on pictures set aside from the "
            "training sites."
        )
    assigned = zip(methods, schedule.folds[0].assignments({}).values(), strict=True)
    yield from dict.fromkeys(note for method, assignment in assigned if (note := method.note(assignment)))
    on_frozen = [one for one in methods if one.algorithm and context.plans.training.is_frozen]
    if needy := [one.title for one in on_frozen if one.needs_pixels]:
        yield (
            f"A frozen model cannot serve {listing(needy)}, so compare with “{METHODS[ON_PIXELS].title}”, "
            "which gets the same model."
        )
    if not all(one.needs_pixels for one in on_frozen):
        yield (
            "A frozen model learns only its last layer, so an adversary can act on that layer’s outputs "
            "alone, and mixup blends features. Fine-tune to see these methods in full."
        )
    if context.spec.authors_ranges and methods:
        yield "As in the authors’ code, final models train with contrast and saturation in 0 to 2."
