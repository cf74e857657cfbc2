"""Adds steps to a member's recipe that cover the ways in which a new site lies outside the labelled ones."""

from collections.abc import Collection, Sequence

from ..augment.recipe import Recipe, Step
from ..training.plan import Member
from .differences import KINDS, Difference


def with_steps_for(
    member: Member, differences: Sequence[Difference], allowed: Collection[str] | None
) -> Member:
    """If `allowed` names augmentations, only those are used."""
    steps = {step.name: step for step in member.recipe.steps}
    for one in (one for one in differences if one.is_outside):
        kind = KINDS[one.kind]
        if (text := kind.covering_step(one)) and (kind.misleads_frozen_models or not member.plan.is_frozen):
            step = Step.parse(text)
            if (allowed is None or step.name in allowed) and not (
                step.name == "rotation" and member.recipe.turns_freely
            ):
                steps[step.name] = _widened(steps.get(step.name, step), step)
    if set(steps.values()) <= set(member.recipe.steps):
        return member
    # A step that is kept in use goes last, because it must see all that the others have done.
    in_order = sorted(steps.values(), key=lambda step: step.augmentation.is_kept_in_use)
    return member.but(recipe=Recipe(steps=tuple(in_order)))


def _widened(step: Step, other: Step) -> Step:
    if step.range is None or other.range is None:
        return step
    return step.but(range=(min(step.range[0], other.range[0]), max(step.range[1], other.range[1])))
