"""The tested rule's decision, in sentences."""

from collections.abc import Sequence

from ...augment.recipe import Recipe
from ...training.plan import Member
from ...trials.standing import Standing
from ...words import listing
from .decision import Decision, Proposal, Standings

LEFT_OUT = "training sites that were left out"
STAND_IN = (
    "training pictures that were set aside and given other colours and blur, as no site could be left out"
)
CANNOT_TEST = "there are too few pictures of the same classes to test on"


def named(recipe: Recipe) -> str:
    """Ranges would bury the answer, so they are left to the chart and the recipe's file."""
    return listing(step.augmentation.title for step in recipe.steps).lower() or "nothing"


def verdict(decision: Decision, proposal: Proposal, standings: Standings, model: str, scored_on: str) -> str:
    def scores(recipe: Recipe) -> str:
        without = f"{standings[Recipe()].accuracy:.0%}" if Recipe() in standings else "nothing"
        both = f"{standings[recipe].accuracy:.0%} with it and {without} without" if recipe.steps else without
        return f"In a trial on {scored_on}, the {model} scored {both}."

    opening = f"SDA selected {named(decision.recipe)}"
    match decision.outcome:
        case "helps":
            return f"{opening}. {scores(decision.recipe)}"
        case "kept":
            return f"{opening}, which hides the site. Nothing else clearly beat it. {scores(decision.recipe)}"
        case "shortcut":
            return (
                f"{opening}, which removes a shortcut that all training sites share. A left-out training "
                "site rewards that shortcut, so it has no say here."
            )
        case "outvoted":
            return (
                f"{opening}, and tried no augmentation: a pretrained model did so much better than the "
                f"{model}, which would learn from one, that none could matter. They were scored on "
                f"{scored_on}."
            )
        case "overruled":
            return f"{opening}: {named(proposal.pick)} hides the site, but does harm. {scores(proposal.pick)}"
        case "no-gain" if not proposal.domains_differ:
            return (
                f"{opening}: no difference between the sites was found, and nothing did far better than no "
                f"augmentation. {scores(Recipe())}"
            )
        case "no-gain":
            return f"{opening}: no candidate did clearly better than no augmentation. {scores(Recipe())}"
    return f"{opening}, and could not test that: {CANNOT_TEST}."


def reason(standing: Standing | None, is_kept: bool) -> str:
    """Says why a recipe won or lost, or nothing if it was not tested."""
    if not standing:
        return ""
    if is_kept:
        return f"Kept: with it, the model scored {standing.accuracy:.0%}."
    return f"Dropped: with it, the model scored {standing.accuracy:.0%}, which was no clear lead."


def reason_untested(proposal: Proposal) -> str:
    if proposal.removes_shortcut:
        return "Not tried: left-out sites share the shortcut, so they cannot rank candidates."
    return "Not tried: no augmentation could matter." if proposal.is_hopeless else "Not tried."


def model_reason(
    members: Sequence[Member], accuracies: Sequence[float], missing: Sequence[str], scored_on: str
) -> str:
    sentences = [f"The {listing(missing)} could not be downloaded, and had no part."] if missing else []
    if members[1:] and not accuracies:
        sentences.append(f"Each has the same say, because {CANNOT_TEST}.")
    elif members[1:]:
        says = (
            f"{one.weight:.0%} for the {one.plan.title} (which scored {accuracy:.0%})"
            for one, accuracy in zip(members, accuracies, strict=True)
        )
        sentences.append(f"The shares of the vote are {listing(says)}. They were scored on {scored_on}.")
    return " ".join(sentences)
