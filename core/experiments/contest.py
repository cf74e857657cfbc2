"""The trials that train each method for one held-out domain, and the choice of each method's weight."""

from collections.abc import Mapping

from ..augment.recipe import Recipe, parse_candidates
from ..training.plan import Objective, Plan
from .methods import METHODS
from .report import Selection, Training
from .setting import Results, Setting, seed_by_seed
from .trial import Trial, Underway

# A weight is tried for this share of the final training's length.
TUNING_SHARE = 0.25
ALL_TEN = Recipe.joined(parse_candidates("paper"))
AUTHORS_RANGES = {"contrast": (0, 2), "saturation": (0, 2)}


class Contest:
    """A tuning trial is not told which domain is held out, so it cannot look at it."""

    def __init__(self, setting: Setting, held_out: str | None):
        self.setting, self.held_out = setting, held_out
        self._common = {"predicts": "label", "domains": setting.domains(held_out)}
        self._tuning = {
            name: {
                weight: setting.trial(
                    Recipe(),
                    0,
                    plan=self._plan(name, weight).shortened(TUNING_SHARE),
                    is_tuning=True,
                    **self._common,
                )
                for weight in METHODS[name].weights
            }
            for name in setting.spec.methods
        }
        self.tuning_stage = [trial for trials in self._tuning.values() for trial in trials.values()]

    def final_stage(self, selection: Selection | None, results: Results) -> list[Trial]:
        return seed_by_seed(self._finals(name, selection, results) for name in self.setting.spec.methods)

    def trainings(
        self, selection: Selection | None, results: Results, underway: Mapping[Trial, Underway]
    ) -> list[Training]:
        return [
            self._training(name, self._finals(name, selection, results), results, underway)
            for name in self.setting.spec.methods
        ]

    def _training(
        self, name: str, trials: list[Trial], results: Results, underway: Mapping[Trial, Underway]
    ) -> Training:
        ended = {trial.digest(): results[trial] for trial in trials if trial in results}
        finished = {key: result for key, result in ended.items() if not result.diverged}
        growing = [underway[trial].curve for trial in trials if trial in underway]
        objective, tried = trials[0].plan.objective, self._tried(name, results)
        return Training(
            method=name,
            recipe=trials[0].recipe,
            seeds=len(trials),
            accuracies=tuple(result.held_out or 0 for result in finished.values()),
            trials=tuple(finished),
            model=key if (key := trials[0].digest()) in finished else None,
            validation=tuple(result.validation for result in finished.values()),
            curves=tuple(filter(None, (*(result.curve for result in finished.values()), *growing))),
            diverged=len(ended) - len(finished),
            weight=objective.weight if objective and len(tried) == len(self._tuning[name]) else None,
            tried=tuple(tried.items()),
            domain_readouts=tuple(
                one.domain_readout for one in finished.values() if one.domain_readout is not None
            ),
        )

    def _tried(self, name: str, results: Results) -> dict[float, float]:
        return {
            weight: results[trial].validation
            for weight, trial in self._tuning[name].items()
            if trial in results
        }

    def _finals(self, name: str, selection: Selection | None, results: Results) -> list[Trial]:
        tried = self._tried(name, results)
        # Of equals, the gentlest. Until results are in, any weight serves to count the time.
        weight = max(METHODS[name].weights, key=lambda one: tried.get(one, 0), default=0)
        final = {"plan": self._plan(name, weight), "held_out": self.held_out, **self._common}
        recipe = self._recipe(name, selection)
        return [self.setting.trial(recipe, repeat, **final) for repeat in range(self.setting.training_seeds)]

    def _plan(self, name: str, weight: float) -> Plan:
        method, usual = METHODS[name], self.setting.plans.training
        if method.published:
            return method.published.plan(usual, self.setting.spec.effort)
        return (
            usual.but(objective=Objective.checked(name=method.objective, weight=weight))
            if method.objective
            else usual
        )

    def _recipe(self, name: str, selection: Selection | None) -> Recipe:
        spec = self.setting.spec
        if not METHODS[name].selects:
            recipe = {"all": ALL_TEN, "recipe": spec.recipe}.get(name) or Recipe()
        elif selection is None or selection.recipe is None:
            recipe = spec.candidates[0]  # until the selection is in, any serves to count the time
        else:
            recipe = selection.recipe if name == "sda" else Recipe.joined(selection.paper_selected)
        if not spec.authors_ranges:
            return recipe
        return recipe.but(
            steps=[
                step.but(range=AUTHORS_RANGES[step.text]) if step.text in AUTHORS_RANGES else step
                for step in recipe.steps
            ]
        )
