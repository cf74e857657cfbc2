"""The stages of a run: for each held-out domain, the rule's, then the methods' tuning, then their finals."""

from collections.abc import Iterator, Mapping

from ..selection.rules import RULES
from ..selection.selection import Selection
from ..trials.trial import Results, Stage, Trial, Underway
from .context import RunContext
from .method import Assignment


class FoldSchedule:
    """The work for one held-out domain, or for none."""

    def __init__(self, context: RunContext, held_out: str | None):
        self.context, self.held_out, self.brief = context, held_out, context.brief(held_out)
        self.rule = RULES[context.spec.rule](self.brief)

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection | None:
        return self.rule.selection(results, underway) if self.context.spec.selects else None

    def assignment(self, results: Results) -> Assignment:
        spec, plan = self.context.spec, self.brief.plans.training
        selection = self.selection(results, {})
        return Assignment(self.brief, self.held_out, plan, selection, spec.recipe, spec.authors_ranges)

    def stages(self, results: Results) -> Iterator[Stage]:
        if self.context.spec.selects:
            yield from self.rule.stages(results)
        methods, assignment = self.context.methods.values(), self.assignment(results)
        yield {
            trial: f"Trying {method.subject} at strength {weight:g}"
            for method in methods
            for weight, trial in method.tuning_trials(assignment).items()
        }
        finals = [(trial, method) for method in methods for trial in method.final_trials(assignment, results)]
        # Methods go seed by seed, so that the whole picture shows early and then sharpens.
        yield {
            trial: f"Training with {method.subject if method.algorithm else trial.recipe.title.lower()}, "
            f"seed {trial.repeat + 1} of {self.brief.training_seeds}"
            for trial, method in sorted(finals, key=lambda final: final[0].repeat)
        }


class Schedule:
    def __init__(self, context: RunContext):
        self.context = context
        self.folds = [FoldSchedule(context, held_out) for held_out in context.held_outs]

    def stages(self, results: Results) -> Iterator[Stage]:
        """The caller puts each stage's results into `results` before it takes the next stage."""
        return (stage for fold in self.folds for stage in fold.stages(results) if stage)
