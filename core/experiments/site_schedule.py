"""The stages of labelling a new site: first labels and a survey, the rule's selection, and the labelling."""

from collections.abc import Iterator
from dataclasses import replace

from ..augment.recipe import Recipe, parse_candidates
from ..labelling import covering
from ..labelling.final import Labelling
from ..labelling.survey import Survey
from ..selection.rule import ModelChoice
from ..training.plan import Member
from ..trials.trial import Results, Stage
from .context import RunContext
from .fold_schedule import FoldSchedule


class SiteSchedule(FoldSchedule):
    """Where results are missing, its trials stand in for the real ones, for the time estimate."""

    def __init__(self, context: RunContext):
        super().__init__(context, context.spec.hold_out)
        assert context.site and context.spec.new_site
        self.site, self.wanted = context.site, context.spec.new_site
        self.survey = self.setup.trial(Survey, site=self.site.fingerprint)
        is_bounded = self.setup.candidates != parse_candidates(context.rule.usual_candidates)
        self._allowed = (
            {step.name for one in self.setup.candidates for step in one.steps} if is_bounded else None
        )
        # Each frozen member labels the site by itself, the quickest first, while the rest is worked out.
        self.drafts = [
            self._labelling(ModelChoice((Member(plan=plan),)), is_draft=True)
            for plan in self.setup.plans.frozen
        ]

    def stages(self, results: Results) -> Iterator[Stage]:
        first: Stage = dict.fromkeys(self.drafts[:1], "Finding first labels")
        first[self.survey] = "Comparing the new pictures with the labelled ones"
        # The second core then joins in the quickest member's features, and not in a slower one's.
        first |= self.rule.model_stage(Recipe(), results, is_selected=True)
        yield from self.selecting(results, first | dict.fromkeys(self.drafts, "Finding first labels"))
        yield self.rule.model_stage(self._selected(results), results, is_selected=True)
        doing = "Training on all labelled pictures, and labelling the new ones"
        yield {self.labelling(results): doing, **self.graphing(results)}

    def model(self, results: Results) -> ModelChoice:
        """The rule has dealt with whatever the labelled sites cover, and steps are added for the rest."""
        chosen = self.rule.model(self._selected(results), results, is_selected=True)
        differences = (
            results[self.survey].differences if self.survey in results and self.wanted.adapts else ()
        )
        members = [
            covering.with_steps_for(one, differences, self._allowed) for one in chosen.members if one.weight
        ]
        return replace(chosen, members=tuple(members))

    def labelling(self, results: Results) -> Labelling:
        return self._labelling(self.model(results), is_draft=False)

    def _labelling(self, model: ModelChoice, *, is_draft: bool) -> Labelling:
        return self.setup.trial(
            Labelling,
            **dict(model.members[0]),
            others=model.members[1:],
            expected=model.expected,
            repeat=0,
            site=self.site.fingerprint,
            pictures=len(self.site.files),
            adapts=self.wanted.adapts,
            is_draft=is_draft,
        )

    def _selected(self, results: Results) -> Recipe:
        selection = self.selection(results, {})
        return (selection and selection.recipe) or Recipe()
