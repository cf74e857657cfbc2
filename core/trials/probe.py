"""A probe trains a classifier to name the domain of augmented images."""

from collections.abc import Hashable, Sequence
from typing import Self

from ..data.images import Dataset
from ..errors import LabError
from ..training.plan import Diverged
from .network_trial import Accuracy, NetworkTrial
from .trial import Hooks, Result

# On a CPU, stacking gains only on the smallest network, and then little beyond a few copies.
MOST_ON_A_CPU = {"mlp": 6}
MOST_ON_A_GPU = 32


class Probe(NetworkTrial):
    """Probes that differ in their recipe alone share their first weights and their batches, so they stack."""

    result_type = Accuracy

    def perform(self, dataset: Dataset, hooks: Hooks) -> Result:
        return self.perform_stack([self], dataset, hooks)[0]

    @classmethod
    def perform_stack(cls, stack: Sequence[Self], dataset: Dataset, hooks: Hooks) -> list[Result]:
        from . import stacked_probes
        from .kinds import learner_for

        try:
            if stack[0].plan.backbone:
                scores = [learner_for(trial, dataset, hooks, predicts="domain").fit() for trial in stack]
            else:
                scores = stacked_probes.accuracies(tuple(stack), dataset, hooks)
        except Diverged:
            raise LabError(
                "A site classifier diverged: its loss is no longer a number. Try another seed or model."
            ) from None
        return [Accuracy(validation=score) for score in scores]

    @property
    def stack_key(self) -> Hashable:
        return self if self.plan.backbone else self.model_copy(update={"recipe": None})

    @property
    def most_in_stack(self) -> int:
        return MOST_ON_A_CPU.get(self.plan.network, 1) if self.device == "cpu" else MOST_ON_A_GPU
