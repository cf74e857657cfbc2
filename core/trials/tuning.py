"""A tuning trial tries one strength of a method. It is not told which domain is held out."""

from ..data.images import Dataset
from ..training.plan import Diverged
from .network_trial import Accuracy, NetworkTrial
from .trial import Hooks


class Tuning(NetworkTrial):
    result_type = Accuracy

    def perform(self, dataset: Dataset, hooks: Hooks) -> Accuracy:
        from .kinds import learner_for

        try:
            return Accuracy(validation=learner_for(self, dataset, hooks).fit())
        except Diverged:
            return Accuracy(validation=0)
