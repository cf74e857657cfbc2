"""The catalogue of rules. Pages and commands follow it, and the first is the default."""

from statistics import median

from .guarded.rule import GuardedRule
from .paper import PaperRule
from .rule import Evidence, Rule
from .selection import Selection
from .tested.rule import TestedRule

RULES: dict[str, type[Rule]] = {"tested": TestedRule, "guarded": GuardedRule, "paper": PaperRule}
DEFAULT_RULE = next(iter(RULES))


def rule_of(name: str) -> type[Rule]:
    """A stored run may name a rule that this version lacks. Its verdict is then all that can be shown."""
    return RULES.get(name, Rule)


def evidence_of(rule: str, selection: Selection) -> list[Evidence]:
    """The rule's own, and then affinity and diversity if they were measured."""
    found = rule_of(rule).evidence(selection)
    if not selection.characters:
        return found
    usual = median(one.affinity for one in selection.characters)
    favourite = max(
        (one for one in selection.characters if one.affinity >= usual), key=lambda one: one.diversity
    )
    agreement = (
        "which was selected too" if favourite.recipe in selection.selected else "which was not selected"
    )
    verdict = (
        f"Of the half of the candidates with most affinity, {favourite.recipe.title.lower()} has most "
        f"diversity, {agreement}. That view asks what looks familiar and is still hard to learn. SDA asks "
        "what hides the site."
    )
    caption = (
        "Top right is good by this view (Gontijo-Lopes et al. 2020), and a faint point hides the site. "
        "Diamonds have no site accuracy. Each point comes from one short training, and decided nothing."
    )
    return [*found, Evidence("Another view: affinity and diversity", "affinity", verdict, caption)]
