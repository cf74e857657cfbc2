"""The Method contract: a title, what it assumes, and the trials that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..augment.recipe import Recipe
from ..selection.rule import ModelChoice
from ..selection.selection import Selection
from ..training.plan import WHOLE_BATCH, Objective, Plan
from ..trials.final import Final
from ..trials.fold_setup import FoldSetup
from ..trials.probe import Probe
from ..trials.trial import Results
from ..trials.tuning import Tuning

# A strength is tried for this share of the final training's length.
TUNING_SHARE = 0.25
AUTHORS_RANGES = {"contrast": (0, 2), "saturation": (0, 2)}
PUBLISHED_STEPS, PUBLISHED_SIDE = 501, 14
QUICK_PUBLISHED_IMAGES = 5000
TRIED_IMAGES, TRIED_STEPS, TRIED_BATCH = 600, 220, 48


@dataclass(frozen=True)
class Assignment:
    """What a method is asked to train for one held-out domain, which only its final trials are told."""

    setup: FoldSetup
    held_out: str | None
    copies: tuple[int, ...]
    model: ModelChoice
    selection: Selection | None
    users_recipe: Recipe | None
    authors_ranges: bool

    @property
    def plan(self) -> Plan:
        """The plan of the member on which a method acts."""
        return self.model.members[0].plan


@dataclass(frozen=True, kw_only=True)
class Method:
    """A method trains with a recipe, an algorithm or both. One that needs other trials is a subclass."""

    title: str
    # A sentence names the method by its title, unless this gives other words.
    in_a_sentence: str = ""
    assumes: str
    colour: str
    # The Compare page lists the methods under these headings.
    group: str = "Augment the pictures"
    # Verdicts compare the other methods with the baseline.
    is_baseline: bool = False
    recipe: Callable[[Assignment], Recipe] = field(default=lambda _: Recipe())
    selects: bool = False
    takes_users_recipe: bool = False
    # The algorithm is given by its registered name. Its strength is chosen among `weights`, gentlest first.
    algorithm: str | None = None
    weights: tuple[float, ...] = ()
    compares_domains: bool = False
    # A method that needs pixels or inner layers cannot work on a frozen backbone's cached features.
    needs_pixels: bool = False
    # A method that makes images says what its pictures show.
    pictures: str = ""
    # These keys of assets/references.bib name the papers that it comes from. Every report cites SDA's.
    references: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.in_a_sentence or self.title

    def tuning_trials(self, assignment: Assignment) -> dict[float, Tuning]:
        return {
            weight: assignment.setup.trial(
                Tuning, recipe=Recipe(), repeat=0, plan=self.plan(assignment, weight).shortened(TUNING_SHARE)
            )
            for weight in self.weights
        }

    def tried(self, assignment: Assignment, results: Results) -> dict[float, float]:
        """The validation accuracy of each strength whose trial has finished."""
        trials = self.tuning_trials(assignment)
        return {weight: results[trial].validation for weight, trial in trials.items() if trial in results}

    def final_trials(self, assignment: Assignment, results: Results) -> list[Final]:
        setup, tried = assignment.setup, self.tried(assignment, results)
        # Of equally good strengths the gentlest wins. Until results are in, it serves to estimate the time.
        weight = max(self.weights, key=lambda one: tried.get(one, 0), default=0)
        recipe, plan = self.recipe(assignment), self.plan(assignment, weight)
        if assignment.authors_ranges:
            recipe = recipe.but(
                steps=[step.but(range=AUTHORS_RANGES.get(step.text, step.range)) for step in recipe.steps]
            )
        first, *others = assignment.model.members
        vote = {"weight": first.weight, "others": others, "expected": assignment.model.expected}
        return [
            setup.trial(
                Final,
                recipe=recipe,
                plan=plan,
                repeat=repeat,
                held_out=assignment.held_out,
                copies=assignment.copies,
                # A method that brings a network of its own is shown with that network alone.
                **(vote if plan.network == first.plan.network else {}),
            )
            for repeat in range(setup.training_seeds)
        ]

    def plan(self, assignment: Assignment, weight: float) -> Plan:
        if self.algorithm is None:
            return assignment.plan
        return assignment.plan.but(objective=Objective(name=self.algorithm, weight=weight))

    def probes(self, assignment: Assignment) -> list[Probe]:
        """The domain classifiers that are shown beside its accuracy. They decide nothing."""
        return []

    def refusal(self, plan: Plan, classes: int) -> str:
        """Why this method cannot work with such a plan, if it cannot."""
        return ""

    def note(self, assignment: Assignment) -> str:
        """What a reader must know about this method's figures, if anything."""
        return ""


class Trying(Method):
    """An attempt on the scoreboard, which is cut down to end within seconds on any data set."""

    def plan(self, assignment: Assignment, weight: float) -> Plan:
        few = {"images_per_domain": TRIED_IMAGES, "test_images": TRIED_IMAGES, "scored_views": 1}
        batch_size = min(assignment.plan.batch_size, TRIED_BATCH)
        return assignment.plan.but(epochs=1, min_steps=TRIED_STEPS, batch_size=batch_size, **few)

    def probes(self, assignment: Assignment) -> list[Probe]:
        """With only one training domain, the probe tells that from the held-out one."""
        setup, recipe = assignment.setup, self.recipe(assignment)
        domains = setup.domains if setup.domains[1:] else (*setup.domains, assignment.held_out)
        plan = setup.plans.selection.but(images_per_domain=TRIED_IMAGES)
        if not all(domains):
            return []
        return [setup.trial(Probe, recipe=recipe, repeat=0, plan=plan, domains=domains)]


class WithExperts(Method):
    """A method whose network ends in a classifier for each training domain."""

    def plan(self, assignment: Assignment, weight: float) -> Plan:
        return super().plan(assignment, weight).but(experts=len(assignment.setup.domains))


class AtConstantRate(Method):
    """A method that averages weights, in place of letting the learning rate fall."""

    def plan(self, assignment: Assignment, weight: float) -> Plan:
        plan = super().plan(assignment, weight)
        rate = plan.learning_rate / (2 if plan.schedule == "one-cycle" else 1)
        return plan.but(schedule="constant", learning_rate=rate, checkpoint="last")


class Projecting(Method):
    def refusal(self, plan: Plan, classes: int) -> str:
        if plan.batch_size > classes:
            return ""
        return (
            f"{self.title} projects over a batch, which must hold more pictures than there are classes. "
            f"Here a batch has {plan.batch_size}, and there are {classes:,} classes."
        )


@dataclass(frozen=True, kw_only=True)
class Published(Method):
    """A method with the network and settings that its authors tuned on Colored MNIST's test domain."""

    weight: float
    switch_step: int
    hidden: int
    learning_rate: float
    l2: float

    def plan(self, assignment: Assignment, weight: float) -> Plan:
        usual, switch = assignment.plan, self.switch_step / PUBLISHED_STEPS
        objective = Objective.checked(name=self.algorithm, weight=self.weight, switch=switch)
        # Their small network would learn nothing from photographs, so a backbone gets only their penalty.
        if usual.backbone:
            return usual.but(objective=objective)
        most = QUICK_PUBLISHED_IMAGES if assignment.setup.effort == "quick" else None
        return Plan(
            network="wide-mlp",
            side=min(usual.side, PUBLISHED_SIDE),
            epochs=PUBLISHED_STEPS,
            batch_size=WHOLE_BATCH,
            schedule="constant",
            validation_share=0.02,
            images_per_domain=min(filter(None, (most, usual.images_per_domain)), default=None),
            objective=objective,
            hidden=self.hidden,
            learning_rate=self.learning_rate,
            l2=self.l2,
        )

    def note(self, assignment: Assignment) -> str:
        plan = self.plan(assignment, self.weight)
        sentences = [
            "The published settings were tuned on Colored MNIST’s test site, which a real user never has.",
            "Here only their penalty is used."
            if plan.backbone
            else "They bring their own network and schedule.",
        ]
        if plan.images_per_domain:
            sentences.append(
                f"At this effort they see at most {plan.images_per_domain:,} pictures of each site."
            )
        return " ".join(sentences)
