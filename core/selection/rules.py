"""The catalogue of rules. Pages and commands follow it, and the first is the default."""

from .guarded.rule import GuardedRule
from .paper import PaperRule
from .rule import Rule
from .tested.rule import TestedRule

RULES: dict[str, type[Rule]] = {"tested": TestedRule, "guarded": GuardedRule, "paper": PaperRule}
DEFAULT_RULE = next(iter(RULES))


def rule_of(name: str) -> type[Rule]:
    """A stored run may name a rule that this version lacks. Its verdict is then all that can be shown."""
    return RULES.get(name, Rule)
