"""The tested rule as a Rule: the guarded rule proposes, and left-out domains choose and set the weights."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...augment.recipe import Recipe, parse_candidates
from ...training.plan import Member
from ...trials.fold_setup import FoldSetup
from ...trials.trial import Results, Stage, Trial, Underway
from ..findings import Findings
from ..guarded.rule import GuardedRule
from ..rule import Evidence, ModelChoice, Rule
from ..selection import Selection
from . import showing, wording
from .constants import HOPELESS, MOST_SCREENED, ON_A_STAND_IN, PROPOSING_LOOK
from .decision import Proposal, decide, shares_of_vote
from .left_out import LeftOutTests
from .shortcuts import ShortcutCheck

PAPER, REMEDIES, NOTHING = parse_candidates("paper"), parse_candidates("remedies"), Recipe()


class TestedRule(Rule):
    title = "Tested on left-out sites (ours)"
    subject = "The tested rule"
    usual_candidates = "paper,remedies"
    tests = True

    def __init__(self, setup: FoldSetup):
        super().__init__(setup)
        # The remedies are for testing. The guarded rule and the paper's look at the other candidates.
        others = tuple(one for one in setup.candidates if one not in REMEDIES)
        # They work by telling domains apart, so they need two.
        self._guarded = (
            GuardedRule(replace(setup, candidates=others or setup.candidates), PROPOSING_LOOK)
            if setup.domains[1:]
            else None
        )
        self._tests, self._scored_on = (
            LeftOutTests(setup),
            wording.LEFT_OUT if setup.splits else wording.STAND_IN,
        )
        self._plain, *self._frozen = (Member(plan=plan) for plan in setup.plans.members)

    def stages(self, results: Results) -> Iterator[Stage]:
        first = self._tests.stage([*self._frozen, self._plain])
        if self._guarded:
            first |= {self._check: "Looking for shortcuts"} | next(self._guarded.stages(results))
        yield first
        yield self._tests.stage(self._screened(results))

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection:
        guarded = self._guarded.selection(results, underway) if self._guarded else Selection()
        is_proposed = not self._guarded or (guarded.verdict and self._check in results)
        screened = self._screened(results)
        contenders = [
            *screened,
            *(one for one in self._frozen if not self._tests.is_unavailable(one, results)),
        ]
        standings = self._tests.standings(contenders, results)
        if not (is_proposed and self._tests.are_done(contenders, results)):
            shortlist = showing.shortlist(contenders, standings, None, self._scored_on)
            return guarded.but(selected=(), recipe=None, verdict="", reasons={}, shortlist=shortlist)

        by_recipe = {one.recipe: standings[one] for one in screened if one in standings}
        decision = decide(proposal := self._proposal(results), by_recipe)
        is_picked = decision.recipe == proposal.pick
        selected = guarded.selected if is_picked else [one for one in [decision.recipe] if one.steps]
        reasons = {
            one.text: wording.reason(
                by_recipe.get(proposal.pick if one in guarded.selected else one), one in selected
            )
            or guarded.reasons.get(one.text, wording.reason_untested(proposal))
            for one in self.setup.candidates
        }
        shortlist = showing.shortlist(
            contenders, standings, self._plain.but(recipe=decision.recipe), self._scored_on
        )
        model = self.model(decision.recipe, results, is_selected=True)
        return guarded.but(
            selected=selected,
            recipe=decision.recipe,
            verdict=wording.verdict(decision, proposal, by_recipe, self._plain.plan.title, self._scored_on),
            reasons=reasons,
            shortlist=shortlist.but(outcome=decision.outcome, model=model.title),
        )

    def model_stage(self, recipe: Recipe, results: Results, *, is_selected: bool) -> Stage:
        return self._tests.stage(self._members(recipe, results, is_selected))

    def model(self, recipe: Recipe, results: Results, *, is_selected: bool) -> ModelChoice:
        every = self._members(recipe, results, is_selected)
        members = [one for one in every if one == every[0] or not self._tests.is_unavailable(one, results)]
        if not self._tests.are_done(every, results):
            return ModelChoice(tuple(members))
        standings = self._tests.standings(members, results)
        accuracies = [standings[one].accuracy if one in standings else 0 for one in members]
        # The stand-in for a site is changed much as a remedy changes images, which flatters the network that
        # learnt from one. It is therefore credited with the remedy only if it clearly leads all the others.
        if is_selected and not self.setup.splits and (plain := self._tests.standing(self._plain, results)):
            own, *others = (standings.get(one) for one in members)
            if not (own and all(own.leads(one, ON_A_STAND_IN) for one in others if one)):
                accuracies[0] = min(accuracies[0], plain.accuracy)
        weighed = [
            one.but(weight=share) for one, share in zip(members, shares_of_vote(accuracies), strict=True)
        ]
        missing = [one.plan.title for one in every if one not in members]
        reason = wording.model_reason(weighed, accuracies if standings else [], missing, self._scored_on)
        return ModelChoice(tuple(weighed), reason, round(max(accuracies), 3) if standings else None)

    @classmethod
    def evidence(cls, selection: Selection) -> list[Evidence]:
        return showing.evidence(selection)

    @classmethod
    def picks(cls, selection: Selection) -> dict[str, tuple[Recipe, ...]]:
        return super().picks(selection) | (GuardedRule.picks(selection) if selection.candidates else {})

    @classmethod
    def summary(cls, selection: Selection) -> dict[str, Any]:
        return showing.summary(selection)

    @cached_property
    def _check(self) -> ShortcutCheck:
        return self.setup.trial(ShortcutCheck, images_per_domain=self.setup.images_per_domain)

    def _findings(self, results: Results) -> Findings | None:
        is_in = self._guarded and self._guarded.search in results and self._check in results
        return results[self._guarded.search].findings if self._guarded and is_in else None

    def _proposal(self, results: Results) -> Proposal:
        proposal = Proposal()
        if findings := self._findings(results):
            has_shortcut = set(results[self._check].aspects) & set(findings.marked_aspects)
            # What imitates a domain undoes a mark of that domain, so only other parts can undo a shortcut.
            removes_it = bool(has_shortcut) and any(not part.imitates for part in findings.parts)
            proposal = Proposal(findings.recipe, removes_it, bool(findings.marked_aspects))
        standings = self._tests.standings([self._plain, *self._frozen], results)
        if self._plain not in standings or not self._tests.are_done([self._plain, *self._frozen], results):
            return proposal
        best = max(one.accuracy for one in standings.values())
        return proposal._replace(is_hopeless=best - standings[self._plain].accuracy > HOPELESS)

    def _screened(self, results: Results) -> list[Member]:
        """Beside the usual remedies, one of the paper's ten is tested only if the guarded rule picks it."""
        candidates, proposal, findings = (
            self.setup.candidates,
            self._proposal(results),
            self._findings(results),
        )
        skipped = PAPER if set(REMEDIES) <= set(candidates) else ()
        listed = [
            one for one in candidates if one not in skipped and not one.changes_nothing(self.setup.channels)
        ]
        worth = {one.recipe: one.worth for one in findings.alone} if findings else {}
        listed.sort(key=lambda one: (one not in REMEDIES, -worth.get(one, 0)))
        # A left-out domain rewards any remedy that lets a shortcut back in, so it cannot rank them.
        remedies = [] if proposal.removes_shortcut or proposal.is_hopeless else listed[:MOST_SCREENED]
        return [self._plain.but(recipe=one) for one in dict.fromkeys([NOTHING, proposal.pick, *remedies])]

    def _members(self, recipe: Recipe, results: Results, is_selected: bool) -> list[Member]:
        """A selected recipe was tested on the first member alone, and teaches a frozen one little.

        A shortcut must leave every member, though, and so must whatever the user's own recipe is aimed at.
        """
        is_for_all = not is_selected or self._proposal(results).removes_shortcut
        return [
            self._plain.but(recipe=recipe),
            *(one.but(recipe=recipe) if is_for_all else one for one in self._frozen),
        ]
