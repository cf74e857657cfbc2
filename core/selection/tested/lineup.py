"""Which recipes are tested on which models, given the results so far."""

from functools import cached_property

from ...augment.recipe import Recipe, parse_candidates
from ...training.plan import ModelOption
from ...trials.trial import Results
from ..findings import Findings
from .constants import FINALISTS, HOPELESS, MOST_SCREENED
from .decision import Proposal, best_model
from .left_out import Entry, LeftOutTests

PAPER, REMEDIES, NOTHING = parse_candidates("paper"), parse_candidates("remedies"), Recipe()


class Lineup:
    """Where results are missing, its entries stand in for the real ones, for the time estimate."""

    def __init__(
        self, tests: LeftOutTests, results: Results, findings: Findings | None, shortcuts: tuple[str, ...]
    ):
        self.tests, self.results, self.findings = tests, results, findings
        self.brief, every = tests.brief, tests.brief.plans.options
        self.missing = [one for one in every if tests.is_unavailable(Entry(NOTHING, one), results)]
        self.options = [one for one in every if one not in self.missing] or list(every)
        self.proposal = Proposal(NOTHING, removes_shortcut=False, domains_differ=True)
        if findings:
            has_shortcut = set(shortcuts) & set(findings.marked_aspects)
            # What imitates a domain undoes a mark of that domain, so only the other parts can undo a
            # shortcut.
            removes_it = bool(has_shortcut) and any(not part.imitates for part in findings.parts)
            self.proposal = Proposal(findings.recipe, removes_it, bool(findings.marked_aspects))

    def on_every_model(self, recipe: Recipe) -> list[Entry]:
        return [Entry(recipe, option) for option in self.options]

    @cached_property
    def screened(self) -> list[Entry]:
        """Beside the usual remedies, one of the paper's ten is tested only if the guarded rule picks it."""
        candidates = self.brief.candidates
        skipped = PAPER if set(REMEDIES) <= set(candidates) else ()
        listed = [
            one for one in candidates if one not in skipped and not one.changes_nothing(self.brief.channels)
        ]
        if len(listed) > MOST_SCREENED:
            worth = {one.recipe: one.worth for one in self.findings.alone} if self.findings else {}
            listed.sort(key=lambda one: (one not in REMEDIES, -worth.get(one, 0)))
        # A left-out domain rewards any remedy that lets a shortcut back in, so it cannot rank them.
        recipes = [] if self.proposal.removes_shortcut else listed[:MOST_SCREENED]
        return [Entry(recipe, self._alone, is_finalist=False) for recipe in recipes]

    @cached_property
    def _alone(self) -> ModelOption:
        """The first model without its partner, which takes no part in screening."""
        alone = self.options[0].final.but(partner=None)
        return next((one for one in self.options if one.final == alone), self.options[0])

    @cached_property
    def finalists(self) -> list[Entry]:
        plain, pick = self.on_every_model(NOTHING), self.proposal.pick
        scores = {
            entry.recipe: one.accuracy
            for entry, one in self.tests.standings(self.screened, self.results).items()
        }
        ranked = sorted((entry.recipe for entry in self.screened), key=lambda recipe: -scores.get(recipe, 0))
        best = ranked[:FINALISTS]
        if self.tests.are_done(self.screened, self.results):
            to_beat = max(
                (one.accuracy for one in self.tests.standings(plain, self.results).values()), default=0
            )
            best = [one for one in best if one in scores and scores[one] > to_beat - HOPELESS]
        # Two changes that each look useless can gain most together, so the best is also tried with a partner.
        # The usual remedies are such combinations already.
        partners = (
            one
            for one in (pick, *ranked)
            if best and best[0] not in REMEDIES and one.steps and not _names(one) & _names(best[0])
        )
        combined = [_joined(best[0], partner)] if (partner := next(partners, None)) else []
        # Another model is pursued only if it was the best without augmentation. Augmenting teaches a frozen
        # model little and costs it most, so that one is tried with the guarded pick alone.
        leader = best_model(NOTHING, self.tests.standings(plain, self.results)) or plain[0]
        pursued = [pick] if leader.option.final.network == "frozen" else [pick, *best[:1]]
        entries = [
            *plain,
            *(Entry(recipe, self.options[0]) for recipe in (pick, *best, *combined)),
            *(Entry(recipe, leader.option) for recipe in pursued),
        ]
        return sorted(dict.fromkeys(entries), key=lambda entry: self.options.index(entry.option))

    def sources(self, recipe: Recipe) -> list[Recipe]:
        """The fewest candidates that make up a recipe.

        The guarded pick's may be in it at another strength.
        """
        offered = [(part.candidate, part.tuned) for part in (self.findings.parts if self.findings else ())]
        if recipe == self.proposal.pick:
            return [candidate for candidate, _ in offered]
        offered += [(one, one) for one in self.brief.candidates]
        if recipe in self.brief.candidates:
            return [recipe]
        left, sources = set(recipe.steps), []
        for candidate, tuned in sorted(offered, key=lambda pair: -len(pair[1].steps)):
            if set(tuned.steps) <= left:
                left -= set(tuned.steps)
                sources.append(candidate)
        return sources


def _names(recipe: Recipe) -> set[str]:
    return {step.name for step in recipe.steps}


def _joined(recipe: Recipe, other: Recipe) -> Recipe:
    """A step that is kept in use goes last, because it must see all that the others have done."""
    steps = sorted([*other.steps, *recipe.steps], key=lambda step: step.augmentation.is_kept_in_use)
    return Recipe.checked(steps=steps)
