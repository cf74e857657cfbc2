"""The stages for one held-out domain: the rule's, the weighing of members, tuning, and the finals."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..augment.recipe import Recipe
from ..selection.rule import ModelChoice
from ..selection.selection import Selection
from ..training.plan import Member
from ..trials.left_out import LeftOut
from ..trials.trial import Results, Stage, Trial, Underway
from .affinities import Affinities
from .context import RunContext
from .graph_trial import GraphTrial
from .method import Assignment, Method


class FoldSchedule:
    """The work for one held-out domain, or for none."""

    def __init__(self, context: RunContext, held_out: str | None):
        self.context, self.held_out, self.setup = context, held_out, context.setup(held_out)
        self.rule, self.copies = context.rule(self.setup), context.copies(held_out)
        self.affinities = Affinities(self.setup) if context.spec.affinity and context.selects else None

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection | None:
        if not self.context.selects:
            return None
        selection = self.rule.selection(results, underway)
        return selection.but(characters=self.affinities.found(results)) if self.affinities else selection

    def assignments(self, results: Results) -> dict[str, Assignment]:
        """Each method gets the model that the rule puts together for that method's recipe."""
        if not self.context.methods:
            return {}
        spec, usual = self.context.spec, ModelChoice((Member(plan=self.setup.plans.training),))
        selection = self.selection(results, {})
        common = Assignment(
            self.setup, self.held_out, self.copies, usual, selection, spec.recipe, spec.authors_ranges
        )
        return {
            name: replace(common, model=self._model(method, common, results))
            for name, method in self.context.methods.items()
        }

    def first_answers(self) -> list[LeftOut]:
        """Each frozen member by itself on the held-out domain, the quickest first. They decide nothing."""
        scored = {"recipe": Recipe(), "repeat": 0, "scored_on": [self.held_out], "copies": self.copies}
        is_wanted = self.held_out is not None and self.context.methods
        return [
            self.setup.trial(LeftOut, plan=plan, **scored) for plan in self.setup.plans.frozen if is_wanted
        ]

    def _model(self, method: Method, common: Assignment, results: Results) -> ModelChoice:
        if self.context.spec.is_attempt:
            return common.model
        if method.needs_pixels and common.plan.is_frozen:
            member = Member(plan=self.context.unfrozen(common.plan))
            return ModelChoice((member,), "A frozen model would show this method no pixels.")
        return self.rule.model(method.recipe(common), results, is_selected=method.selects)

    def selecting(self, results: Results, first: Stage) -> Iterator[Stage]:
        """The trials of `first` join the rule's first stage, with which they share features."""
        stages = self.rule.stages(results) if self.context.selects else iter(())
        yield first | next(stages, {})
        yield from stages
        if self.affinities:
            yield self.affinities.stage()

    def stages(self, results: Results) -> Iterator[Stage]:
        yield from self.selecting(results, dict.fromkeys(self.first_answers(), "Finding a first answer"))
        yield {
            trial: doing
            for method, assignment in self._assigned(results)
            if not self.context.spec.is_attempt
            if not method.selects or (assignment.selection and assignment.selection.verdict)
            for trial, doing in self.rule.model_stage(
                method.recipe(assignment), results, is_selected=method.selects
            ).items()
        }
        assigned = self._assigned(results)
        yield {
            trial: f"Trying {method.subject} at strength {weight:g}"
            for method, assignment in assigned
            for weight, trial in method.tuning_trials(assignment).items()
        }
        finals = [
            (trial, method)
            for method, assignment in assigned
            for trial in method.final_trials(assignment, results)
        ]
        # Methods go seed by seed, so that the whole picture shows early and then sharpens.
        training: Stage = {
            trial: f"Training with {method.subject if method.algorithm else trial.recipe.title.lower()}, "
            f"repeat {trial.repeat + 1} of {self.setup.training_seeds}"
            for trial, method in sorted(finals, key=lambda final: final[0].repeat)
        }
        probes = [trial for method, assignment in assigned for trial in method.probes(assignment)]
        yield training | dict.fromkeys(probes, "Telling the sites apart") | self.graphing(results)

    def graphing(self, results: Results) -> Stage:
        """Where all domains are held out in turn, the graph is of them all, so that folds can share it."""
        spec, selection = self.context.spec, self.selection(results, {})
        domains = self.context.held_outs if self.context.held_outs[1:] else self.setup.domains
        recipe = (selection and selection.recipe) or spec.recipe or Recipe()
        trial = self.setup.trial(GraphTrial, recipe=recipe, domains=domains)
        # The scoreboard has a graph of its own, for which no attempt should wait.
        return {} if spec.is_attempt else {trial: "Measuring the graph"}

    def _assigned(self, results: Results) -> list[tuple[Method, Assignment]]:
        return list(zip(self.context.methods.values(), self.assignments(results).values(), strict=True))
