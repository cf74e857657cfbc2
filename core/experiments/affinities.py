"""Affinity and diversity for every candidate.

They decide nothing, and are shown beside the domain accuracy.
"""

from ..augment.recipe import Recipe
from ..selection.selection import Character
from ..trials.affinity import Fitting
from ..trials.fold_setup import FoldSetup
from ..trials.trial import Results, Stage

LENGTH, VALIDATION_SHARE, MOST_IMAGES = 0.3, 0.2, 1000


class Affinities:
    def __init__(self, setup: FoldSetup):
        usual = setup.plans.screening or setup.plans.training.shortened(LENGTH)
        # Label smoothing would put a floor under every loss, and so hide their differences.
        images = min(usual.images_per_domain or MOST_IMAGES, MOST_IMAGES)
        plan = usual.but(
            validation_share=VALIDATION_SHARE, label_smoothing=0, images_per_domain=images, checkpoint="last"
        )
        self._clean = setup.trial(
            Fitting, recipe=Recipe(), plan=plan, repeat=0, tested=(Recipe(), *setup.candidates)
        )
        self._augmented = [setup.trial(Fitting, recipe=one, plan=plan, repeat=0) for one in setup.candidates]

    def stage(self) -> Stage:
        return {
            one: f"Measuring the diversity of {one.recipe.title.lower()}"
            for one in (self._clean, *self._augmented)
        }

    def found(self, results: Results) -> tuple[Character, ...]:
        clean = results.get(self._clean)
        if not (clean and clean.loss and clean.accuracies[0]):
            return ()
        return tuple(
            Character(
                recipe=trial.recipe, affinity=accuracy / clean.accuracies[0], diversity=loss / clean.loss
            )
            for trial, accuracy in zip(self._augmented, clean.accuracies[1:], strict=True)
            if trial in results and (loss := results[trial].loss)
        )
