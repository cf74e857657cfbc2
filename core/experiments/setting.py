"""What all trials of one run share, and the checks that the run is possible. Nothing here imports torch."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations

import numpy as np

from ..augment.recipe import Recipe
from ..data.images import Dataset
from ..errors import LabError
from ..training.plan import Plan
from ..words import counted, listing
from .efforts import SELECTION_SEEDS, TRAINING_SEEDS, guard_for, plans_for
from .methods import METHODS
from .spec import MIN_IMAGES_PER_DOMAIN, RunSpec
from .trial import Trial, TrialResult

MAX_TRIALS = 50_000
# With more training domains, folds would differ little and cost much.
USUAL_FOLDS = range(3, 7)

Results = Mapping[Trial, TrialResult]


def seed_by_seed(groups: Iterable[list[Trial]]) -> list[Trial]:
    """So that the whole picture shows early, and then sharpens."""
    return list(dict.fromkeys(chain.from_iterable(zip(*groups, strict=True))))


class Setting:
    """Raises a LabError at once if the spec cannot be carried out on the data."""

    def __init__(self, spec: RunSpec, dataset: Dataset, device: str):
        self.spec, self.dataset, self.device = spec, dataset, device
        self.plans = plans_for(spec, dataset, device)
        self.selection_seeds = spec.seeds or SELECTION_SEEDS
        self.training_seeds = spec.seeds or TRAINING_SEEDS[spec.effort]
        self.sizes, self.test_sizes = (
            dict(zip(dataset.domain_names, np.bincount(part.domains).tolist(), strict=True))
            for part in (dataset.pool, dataset.test)
        )
        self.guard = guard_for(spec, dataset, self.plans) if spec.rule == "guarded" else None
        self.held_outs: tuple[str | None, ...] = (spec.hold_out,)
        if spec.methods and spec.hold_out is None and not spec.all_domains:
            self.held_outs = (dataset.test_domain,) if dataset.test_domain else dataset.domain_names
        self._check()

    def domains(self, held_out: str | None) -> tuple[str, ...]:
        return tuple(
            name for name in self.dataset.domain_names if name not in (held_out, self.dataset.test_domain)
        )

    def folds(self, domains: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The sets of domains that the paper's rule tells apart."""
        is_usual = bool(self.plans.selection.backbone) and len(domains) in USUAL_FOLDS
        return list(
            combinations(domains, len(domains) - (is_usual if self.spec.folds is None else self.spec.folds))
        )

    def counts(self, domains: Sequence[str], plan: Plan) -> list[int]:
        return [min(self.sizes[name], plan.images_per_domain or self.sizes[name]) for name in domains]

    def trial(self, recipe: Recipe, repeat: int, **rest: object) -> Trial:
        common = {"fingerprint": self.dataset.fingerprint, "seed": self.spec.seed, "device": self.device}
        return Trial.checked(recipe=recipe, repeat=repeat, **common, **rest)

    def _check(self) -> None:
        dataset, spec = self.dataset, self.spec
        if spec.hold_out is not None:
            dataset.domain_index(spec.hold_out)
        left = len(self.domains(self.held_outs[0]))
        if spec.selects and left < 2:
            raise LabError(
                "SDA needs at least two domains to train on, because it works by telling them apart. "
                f"{dataset.title} has {counted(len(self.domains(None)), 'training domain')}"
                + (", and one is held out." if left < len(self.domains(None)) else ".")
            )
        if not left:
            raise LabError(f"{dataset.title} has one domain, so holding it out leaves nothing to train on.")
        if spec.selects and spec.folds and left < 3:
            raise LabError(
                "Selecting across folds leaves out one more domain, so it needs three to train on."
            )
        if left < 2 and (
            needy := [METHODS[name].title for name in spec.methods if METHODS[name].compares_domains]
        ):
            raise LabError(
                f"Only one domain is left to train on, and comparing domains is how {listing(needy)} would "
                "learn."
            )
        if spec.methods and len(dataset.class_names) < 2:
            raise LabError(f"{dataset.title} has one class, so a model has nothing to learn.")
        for name in sorted({name for held_out in self.held_outs for name in self.domains(held_out)}):
            if self.sizes[name] < MIN_IMAGES_PER_DOMAIN:
                raise LabError(
                    f"The domain “{name}” has only {counted(self.sizes[name], 'image')}. "
                    f"Training needs at least {MIN_IMAGES_PER_DOMAIN} in each."
                )
        probes = (
            spec.selects
            * len(spec.candidates)
            * self.selection_seeds
            * len(self.folds(self.domains(self.held_outs[0])))
        )
        if (trials := len(self.held_outs) * (probes + len(spec.methods) * self.training_seeds)) > MAX_TRIALS:
            raise LabError(
                f"That would be {trials:,} trainings, and the limit is {MAX_TRIALS:,}. "
                "Hold out one domain, or use fewer candidates or seeds."
            )
