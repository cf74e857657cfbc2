"""Tests a model with a recipe: trains it on each split, and scores it on the domains that are left out."""

from collections.abc import Iterable

from ...training.plan import Member
from ...trials.fold_setup import FoldSetup, Split
from ...trials.left_out import LeftOut
from ...trials.standing import Standing
from ...trials.trial import Results, Stage

# A test takes at most this many images of each domain, and is scored on as many.
TESTED_IMAGES = 400
# Where no domain can be left out, this share of the images stands in for one.
STAND_IN_SHARE = 0.3


class LeftOutTests:
    """Its dictionaries only save work, because a run asks for the same standings several times a second."""

    def __init__(self, setup: FoldSetup):
        self.setup = setup
        self._trials: dict[Member, list[LeftOut]] = {}
        self._standings: dict[tuple[Member, int], Standing | None] = {}

    def trials(self, member: Member) -> list[LeftOut]:
        if member not in self._trials:
            setup, plans = self.setup, self.setup.plans
            plan = plans.screening if plans.screening and member.plan == plans.training else member.plan
            plan = plan.but(images_per_domain=min(plan.images_per_domain or TESTED_IMAGES, TESTED_IMAGES))
            plan = plan if setup.splits else plan.but(validation_share=STAND_IN_SHARE)
            self._trials[member] = [
                setup.trial(LeftOut, recipe=member.recipe, plan=plan, repeat=0, **split._asdict())
                for split in setup.splits or [Split(setup.domains, (), ())]
            ]
        return self._trials[member]

    def stage(self, members: Iterable[Member]) -> Stage:
        return {
            trial: f"Testing the {one.plan.title} with {one.recipe.short_title.lower()}"
            for one in members
            for trial in self.trials(one)
        }

    def are_done(self, members: Iterable[Member], results: Results) -> bool:
        return all(trial in results for member in members for trial in self.trials(member))

    def is_unavailable(self, member: Member, results: Results) -> bool:
        return any(results[trial].is_unavailable for trial in self.trials(member) if trial in results)

    def standing(self, member: Member, results: Results) -> Standing | None:
        """It is over the splits that have finished, and None if those leave too little to judge by."""
        finished = [results[trial] for trial in self.trials(member) if trial in results]
        if (member, len(finished)) not in self._standings:
            # Only the training domains' marks are read, whatever else a shared trial was scored on.
            parts = [
                (place, marks)
                for result in finished
                for place, domain in enumerate(self.setup.domains)
                if (marks := result.by_domain.get(domain))
            ]
            self._standings[member, len(finished)] = Standing.if_telling(parts)
        return self._standings[member, len(finished)]

    def standings(self, members: Iterable[Member], results: Results) -> dict[Member, Standing]:
        return {member: standing for member in members if (standing := self.standing(member, results))}
