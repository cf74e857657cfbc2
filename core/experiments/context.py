"""A spec joined with its data and its device, and the checks that the run is possible."""

from dataclasses import replace

import numpy as np

from ..data import sites
from ..data.images import Dataset
from ..data.inspection import why_nothing_is_left
from ..errors import LabError
from ..selection.rules import RULES
from ..training.plan import Plan
from ..trials.fold_setup import FoldSetup
from ..trials.trial import DomainSizes
from ..words import counted, listing
from .efforts import SELECTION_SEEDS, TESTED_SEEDS, TRAINING_SEEDS, plans_for
from .ensembles import plans_to_test
from .methods import METHODS, ON_PIXELS, method_of
from .spec import MIN_IMAGES_PER_DOMAIN, RunSpec
from .splits import dealt, leaving_out

MAX_TRIALS = 50_000


class RunContext:
    """Raises a LabError at once if the spec cannot be carried out on the data."""

    def __init__(self, spec: RunSpec, dataset: Dataset, device: str):
        spec.check_runnable()
        self.site = sites.get(spec.new_site.id) if spec.new_site else None
        if self.site:
            dataset = replace(dataset, unlabelled=self.site.pixels)
        self.spec, self.dataset, self.device = spec, dataset, device
        self.methods = {name: method_of(name) for name in spec.methods}
        self.rule = RULES[spec.rule]
        self.plans = (plans_to_test if self.rule.tests else plans_for)(spec, dataset, device)
        if self.plans.training.is_frozen and any(method.needs_pixels for method in self.methods.values()):
            self.methods.setdefault(ON_PIXELS, METHODS[ON_PIXELS])
        self.sizes = DomainSizes(
            *(
                dict(zip(dataset.domain_names, np.bincount(part.domains).tolist(), strict=True))
                for part in (dataset.pool, dataset.test)
            )
        )
        self.held_outs: tuple[str | None, ...] = (spec.hold_out,)
        if spec.methods and spec.hold_out is None and not spec.all_domains:
            self.held_outs = (dataset.test_domain,) if dataset.test_domain else dataset.domain_names
        # One labelled site is enough to label a new one, though only a rule that tests can then select.
        self.selects = spec.selects and (
            self.rule.tests or not self.site or len(self.domains(spec.hold_out)) > 1
        )
        self._check()

    def domains(self, held_out: str | None) -> tuple[str, ...]:
        return tuple(
            name for name in self.dataset.domain_names if name not in (held_out, self.dataset.test_domain)
        )

    def copies(self, held_out: str | None) -> tuple[int, ...]:
        """The rows of the held-out domain that training has seen, as copies or through their groups."""
        return () if held_out is None else self.dataset.copies_of(self.domains(held_out), [held_out])

    def has_no_left_out_images(self, held_out: str | None) -> bool:
        """Whether the run needs left-out training domains, and training has seen all their images."""
        is_wanted = self.selects and self.rule.tests
        return bool(is_wanted and dealt(self.dataset, held_out) and not leaving_out(self.dataset, held_out))

    def unfrozen(self, plan: Plan) -> Plan:
        """The plan for a method that needs pixels.

        Under `auto`, its backbone is one that a CPU can fine-tune.
        """
        if not plan.is_frozen:
            return plan
        spec = self.spec.but(
            tuning="fine-tuned", model="resnet18" if self.spec.model == "auto" else self.spec.model
        )
        return plans_for(spec, self.dataset, self.device).training.but(
            is_balanced=plan.is_balanced, test_images=plan.test_images
        )

    def setup(self, held_out: str | None) -> FoldSetup:
        spec, dataset = self.spec, self.dataset
        return FoldSetup(
            sizes={name: self.sizes.training[name] for name in self.domains(held_out)},
            splits=leaving_out(dataset, held_out) if self.rule.tests else (),
            channels=dataset.channels,
            side=dataset.side,
            candidates=spec.candidates,
            plans=self.plans,
            effort=spec.effort,
            selection_seeds=spec.seeds or SELECTION_SEEDS,
            training_seeds=spec.seeds or (TESTED_SEEDS if self.rule.tests else TRAINING_SEEDS)[spec.effort],
            images_per_domain=spec.images_per_domain,
            wants_folds=spec.folds,
            fingerprint=dataset.fingerprint,
            seed=spec.seed,
            device=self.device,
        )

    def _check(self) -> None:
        dataset, spec = self.dataset, self.spec
        if spec.hold_out is not None:
            dataset.domain_index(spec.hold_out)
        left = len(self.domains(self.held_outs[0]))
        if self.selects and left < 2 and not (left and self.rule.tests and (spec.methods or self.site)):
            who = self.rule.subject if left and spec.methods else "SDA"
            raise LabError(
                f"{who} needs at least two sites to train on, because it works by telling them apart. "
                f"{dataset.title} has {counted(len(self.domains(None)), 'training site')}"
                + (", and one is left out." if left < len(self.domains(None)) else ".")
            )
        if not left:
            raise LabError(f"{dataset.title} has one site, so leaving it out leaves nothing to train on.")
        if self.selects and spec.folds and left < 3:
            raise LabError("Selecting across folds leaves out one more site, so it needs three to train on.")
        if left < 2 and (
            needy := [method.title for method in self.methods.values() if method.compares_domains]
        ):
            raise LabError(
                f"Only one site is left to train on, and comparing sites is how {listing(needy)} would learn."
            )
        for method in self.methods.values():
            plan = self.unfrozen(self.plans.training) if method.needs_pixels else self.plans.training
            if refusal := method.refusal(plan, len(dataset.class_names)):
                raise LabError(refusal)
        if spec.tuning == "frozen" and (
            needy := [method_of(name).title for name in spec.methods if method_of(name).needs_pixels]
        ):
            raise LabError(
                f"A frozen model sees only stored features, and {listing(needy)} would need the pixels. "
                "Fine-tune the model, or train from scratch."
            )
        if (spec.methods or self.site) and len(dataset.class_names) < 2:
            raise LabError(f"{dataset.title} has one class, so a model has nothing to learn.")
        for name in sorted({name for held_out in self.held_outs for name in self.domains(held_out)}):
            if self.sizes.training[name] < MIN_IMAGES_PER_DOMAIN:
                raise LabError(
                    f"The site “{name}” has only {counted(self.sizes.training[name], 'picture')}. Training "
                    f"needs at least {MIN_IMAGES_PER_DOMAIN} in each."
                )
        for held_out in filter(None, self.held_outs if spec.methods else ()):
            if len(self.copies(held_out)) == self.sizes.test[held_out]:
                raise LabError(why_nothing_is_left(dataset, [held_out]))
        # A run that trains no model and labels no site would have no figure at all.
        if not (spec.methods or self.site) and self.has_no_left_out_images(spec.hold_out):
            raise LabError(why_nothing_is_left(dataset, self.domains(spec.hold_out)))
        setup = self.setup(self.held_outs[0])
        probes = len(spec.candidates) * setup.selection_seeds * len(setup.folds) if self.selects else 0
        if (trials := len(self.held_outs) * (probes + len(spec.methods) * setup.training_seeds)) > MAX_TRIALS:
            raise LabError(
                f"That would be {trials:,} trainings, and the limit is {MAX_TRIALS:,}. Leave out one site, "
                "or use fewer candidates or repeats."
            )
