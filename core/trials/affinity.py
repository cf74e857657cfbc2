"""Short trainings that measure an augmentation's affinity and diversity (Gontijo-Lopes et al. 2020)."""

from ..augment.recipe import Recipe
from ..data.images import Dataset
from ..training.plan import Diverged
from .network_trial import NetworkTrial
from .trial import Hooks, Result

# Each validation image is augmented this many times.
DRAWS = 3


class Fitted(Result):
    """It holds nothing if training diverged."""

    loss: float | None = None
    # These are on the validation images, under each of the trial's `tested` recipes.
    accuracies: tuple[float, ...] = ()


class Fitting(NetworkTrial):
    """It gives its last training loss, and its accuracy on validation images under other recipes."""

    result_type = Fitted

    tested: tuple[Recipe, ...] = ()

    def perform(self, dataset: Dataset, hooks: Hooks) -> Fitted:
        import torch

        from .kinds import learner_for

        learner, losses = learner_for(self, dataset, hooks), []
        try:
            learner.fit(lambda epoch: losses.append(epoch.loss))
        except Diverged:
            return Fitted()
        accuracies, generator = [], torch.Generator().manual_seed(self.seed)
        for recipe in self.tested:
            feeder = learner.feeder_type(
                [self.but(recipe=recipe)], dataset, "label", lambda _: None, hooks.timed
            )
            feed = feeder.for_training(learner.validation_images)
            accuracies.append(
                sum(learner.trainer.accuracies(feed, [generator])[0] for _ in range(DRAWS)) / DRAWS
            )
        return Fitted(loss=float(losses[-1]), accuracies=tuple(accuracies))
